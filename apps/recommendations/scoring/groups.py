"""Tracks with the same tags, or the same credits, score alike, so each group is scored once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from apps.recommendations.scoring.jaccard import Scores
from apps.recommendations.scoring.ordering import Musicians

Flags = NDArray[np.bool_]


class ProfileGroups:
    """The distinct rows of a (track, tag) array."""

    def __init__(self, tracks: Flags) -> None:
        numbers: dict[bytes, int] = {}
        rows = (numbers.setdefault(row.tobytes(), len(numbers)) for row in tracks)
        self.of_track = np.fromiter(rows, np.intp, len(tracks))
        _, first, self.sizes = np.unique(self.of_track, return_index=True, return_counts=True)
        self.tracks = tracks
        self.profiles = np.ascontiguousarray(tracks[first].T, dtype=np.float64)  # (tag, group)

    def clashes(self, place: Flags, opposed: Flags) -> Flags:
        """Return, for each group, whether it has a tag that clashes with the place."""
        return np.asarray(self.profiles[clashing_tags(place, opposed)].any(axis=0))


def clashing_tags(place: Flags, opposed: Flags) -> Flags:
    """Return the tags that are opposed to one of the place's, and that the place lacks."""
    return opposed[place].any(axis=0) & ~place


class CreditGroups:
    """The distinct sets of musicians, given as indices, that tracks credit."""

    def __init__(self, tracks: Sequence[Musicians]) -> None:
        numbers: dict[Musicians, int] = {}
        rows = (numbers.setdefault(credits, len(numbers)) for credits in tracks)
        self.of_track = np.fromiter(rows, np.intp, len(tracks))
        self.sizes = np.bincount(self.of_track, minlength=len(numbers))
        self.tracks = tracks
        self._musicians = np.fromiter(chain.from_iterable(numbers), np.intp)
        self._groups = np.repeat(np.arange(len(numbers)), [len(credits) for credits in numbers])

    def best(self, relatedness: Scores) -> Scores:
        """Return, for each group, the score of its best-related musician."""
        scores = np.zeros(len(self.sizes))
        np.maximum.at(scores, self._groups, relatedness[self._musicians])
        return scores
