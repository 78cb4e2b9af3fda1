"""The words for what a track and a place have in common, or lack."""

from collections.abc import Sequence

import numpy as np

from apps.recommendations.answers import CLASHING
from apps.recommendations.scoring.groups import Flags, clashing_tags
from apps.recommendations.scoring.jaccard import Scores
from apps.tagging.models import Tag

MAX_FACTS = 3
NO_PLACE_TAGS = "This place has no tags yet: tag it, or describe it and run the auto-tagger."
NO_TRACK_TAGS = {
    "human": "No track has tags that people agreed on: import judgements, or share the survey.",
    "predicted": "No track has predicted tags yet: run the auto-tagger.",
    "best": "No track has tags yet: run the auto-tagger.",
}


class TagReasons:
    """For one place. Each method takes a track's profile, and gives one reason or none."""

    def __init__(self, place: Flags, tags: Sequence[Tag], opposed: Flags) -> None:
        self._tags, self._opposed = tags, opposed
        self.clashing = clashing_tags(place, opposed)
        self._own = np.flatnonzero(place).tolist()
        self._clashing = np.flatnonzero(self.clashing).tolist()

    def shared(self, track: Flags, weights: Scores) -> list[str]:
        """The rarest tag comes first."""
        shared = [tag for tag in self._own if track[tag]]
        shared.sort(key=weights.item, reverse=True)
        return [f"shares {self._names(shared)}"] if shared else []

    def clash(self, track: Flags) -> list[str]:
        if not (clashes := [tag for tag in self._clashing if track[tag]]):
            return []
        against = [tag for tag in self._own if self._opposed[tag, clashes].any()]
        return [f"{CLASHING}: it is {self._names(clashes)}, and the place {self._names(against)}"]

    def _names(self, tags: list[int]) -> str:
        *others, last = [self._tags[tag].name for tag in tags]
        return f"{', '.join(others)} and {last}" if others else last
