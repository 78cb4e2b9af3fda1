"""Which tracks are fit for a place of worship, and which for one of remembrance."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from apps.catalog.models import Genre
from apps.catalog.playback import Voice
from apps.catalog.policies import Sensitivity
from apps.recommendations.genres import Manner, manner_of
from apps.recommendations.rules import Restraint
from apps.recommendations.scoring.groups import Flags
from apps.recommendations.scoring.mood import Floats
from apps.tagging.models import Tag

TRAITS = ("genre", "suggested_genre", "voice", "suggested_voice")

QUIET = {"Calm", "Melancholic", "Sad", "Serene", "Tender"}
SACRED = {"Spiritual"}
RESTLESS = {"Agitated", "Bouncy"}
LIVELY = RESTLESS | {"Animated", "Energetic", "Thrilling"}
# Log-odds from a tag's threshold. A tagger's 40% for "Bouncy" is doubt enough at a grave.
NEARLY = -0.4


class Restraints:
    """A track of which nothing is known is fit for no sensitive place."""

    def __init__(self, traits: Sequence[Any], tags: Sequence[Tag], strengths: Floats) -> None:
        """Take each track's TRAITS, and (track, tag) log-odds that are positive for its tags."""
        words = [tag.word for tag in tags]

        def has(some: Collection[str], least: float = 0) -> Flags:
            return strengths[:, [word in some for word in words]].max(1, initial=least) > least

        known = {pk: manner_of(name) for pk, name in Genre.objects.values_list("pk", "name")}
        manners = np.array([known.get(row[0]) or known.get(row[1]) for row in traits], object)
        voices = np.array([row[2] or row[3] for row in traits], object)
        self.is_instrumental: Flags = voices == Voice.INSTRUMENTAL.value

        is_still = ~has(LIVELY, NEARLY) & (manners != Manner.POPULAR)
        # A site that has retired all the quiet words cannot be asked for them.
        is_quiet = is_still & (has(QUIET) | QUIET.isdisjoint(words))
        is_sacred = (is_still & has(SACRED)) | ((manners == Manner.SACRED) & ~has(RESTLESS))
        self._fit: dict[str, Flags] = {
            Sensitivity.NONE: np.ones(len(traits), bool),
            Sensitivity.WORSHIP: is_quiet | is_sacred,
            Sensitivity.REMEMBRANCE: (is_quiet | (is_sacred & is_still))
            & (voices != Voice.VOICE.value),
        }

    def fit_for(self, policy: Restraint, row_of: Mapping[int, int]) -> Flags:
        """A track that is pinned there by name is fit for a sensitive place: a person said so."""
        fit = self._fit[policy.sensitivity_in_force]
        if policy.is_sensitive and policy.rules.chosen_ids:
            fit = fit.copy()
            fit[[row_of[pk] for pk in policy.rules.chosen_ids if pk in row_of]] = True
        return fit & self.is_instrumental if policy.is_instrumental else fit
