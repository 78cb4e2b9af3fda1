"""How much care a place asks of its music, whether it was read as a model or as a plain row."""

from typing import Any

from django.db import models


class Sensitivity(models.TextChoices):
    NONE = "none"
    WORSHIP = "worship"
    REMEMBRANCE = "remembrance"


class MusicPolicy(models.TextChoices):
    AUTOMATIC = "automatic"
    INSTRUMENTAL = "instrumental"
    APPROVED_ONLY = "approved_only", "Approved only"
    SILENCE = "silence"


class Governed:
    """What is in force at a place. `PlaceQuerySet` filters by the same."""

    sensitivity: Any
    suggested_sensitivity: Any
    music_policy: Any

    @property
    def is_checked(self) -> bool:
        """Has a curator or the machine said how sensitive it is?"""
        return bool(self.sensitivity or self.suggested_sensitivity)

    @property
    def sensitivity_in_force(self) -> str:
        return self.sensitivity or self.suggested_sensitivity or Sensitivity.NONE.value

    @property
    def is_solemn(self) -> bool:
        """Is it a place of remembrance, or one that is kept in silence?"""
        remembers = self.sensitivity_in_force == Sensitivity.REMEMBRANCE
        return remembers or self.music_policy == MusicPolicy.SILENCE

    @property
    def policy_in_force(self) -> str:
        if self.music_policy:
            return self.music_policy
        if self.sensitivity_in_force == Sensitivity.REMEMBRANCE:
            return MusicPolicy.APPROVED_ONLY.value
        return MusicPolicy.AUTOMATIC.value
