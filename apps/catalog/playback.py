"""What follows from a track's columns, whether they were read as a model or as a plain row."""

from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext

from apps.catalog.licences import WORK_ONLY
from apps.core import vocabulary

TARGET_LUFS = -18  # ReplayGain's reference. Most music is louder, and any player can turn down.
MAX_GAIN_DB = 6  # Peaks are not measured, so more could clip.


class Rights(models.TextChoices):
    BY_LICENCE = "by licence", "Cleared only if the licence is open"
    CLEARED = "cleared", "Cleared by a curator"
    WITHHELD = "withheld", "Withheld, whatever the licence"


class Voice(models.TextChoices):
    VOICE = "voice"
    INSTRUMENTAL = "instrumental"


class Playable:
    pk: Any
    title: Any
    rights: Any
    licence: Any
    licence_is_open: Any
    rights_until: Any
    attribution: Any
    is_synthesised: Any
    loudness_lufs: Any
    voice: Any
    suggested_voice: Any

    @property
    def musician_names(self) -> list[str]:
        """Composers first, and each musician once."""
        raise NotImplementedError

    @property
    def is_cleared(self) -> bool:
        granted = self.rights == Rights.CLEARED or (
            self.licence_is_open and self.rights == Rights.BY_LICENCE
        )
        return granted and (self.rights_until is None or self.rights_until >= timezone.localdate())

    @property
    def voice_in_force(self) -> str | None:
        """A curator's word, or else the analysis's. None if neither has said."""
        return self.voice or self.suggested_voice or None

    @property
    def is_instrumental(self) -> bool:
        return self.voice_in_force == Voice.INSTRUMENTAL

    @property
    def audio_path(self) -> str:
        return f"/audio/{self.pk}/"  # `reverse` would be a quarter of the cost of `nearby/`.

    @property
    def public_audio_path(self) -> str | None:
        return self.audio_path if self.is_cleared else None

    @property
    def gain_db(self) -> float | None:
        """What brings it to the same loudness as the others. None until it is analysed."""
        if self.loudness_lufs is None:
            return None
        return round(min(TARGET_LUFS - self.loudness_lufs, MAX_GAIN_DB), 1)

    @property
    def full_attribution(self) -> str:
        if self.attribution:
            return self.attribution
        names = ", ".join(self.musician_names)
        work = gettext("“%(title)s” by %(musicians)s") if names else gettext("“%(title)s”")
        work %= {"title": self.title, "musicians": names}
        licence = vocabulary.licence(self.licence)
        if self.licence == WORK_ONLY:
            licence = gettext("Public-domain work; the recording’s own licence is not known")
        notes = [self.is_synthesised and gettext("synthesised"), licence]
        return f"{work} ({', '.join(filter(None, notes))})" if any(notes) else work
