"""Tracks with the same tags, or the same credits, score alike, so each group is scored once."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from apps.recommendations.scoring.jaccard import Scores
from apps.recommendations.scoring.ordering import Musicians

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


class Groups:
    """Tracks, grouped by a key of each."""

    def __init__(self, keys: Iterable[Hashable]) -> None:
        numbers: dict[Hashable, int] = {}
        self.of_track = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        self.sizes = np.bincount(self.of_track, minlength=len(numbers))
        self._members = np.argsort(self.of_track, kind="stable")
        self._starts = self.sizes.cumsum() - self.sizes
        self.first_track = self._members[self._starts]

    def members(self, groups: Indices) -> Indices:
        sizes = self.sizes[groups]
        offsets = np.repeat(self._starts[groups] - sizes.cumsum() + sizes, sizes)
        return self._members[offsets + np.arange(len(offsets))]


class ProfileGroups(Groups):
    """The distinct rows of a (track, tag) array."""

    def __init__(self, tracks: Flags) -> None:
        super().__init__(map(bytes, np.packbits(tracks, axis=1).tolist()))
        self.tracks = tracks
        self.profiles = np.ascontiguousarray(tracks[self.first_track].T)  # (tag, group)


def clashing_tags(place: Flags, opposed: Flags) -> Flags:
    """Return the tags that are opposed to one of the place's, and that the place lacks."""
    return opposed[place].any(axis=0) & ~place


class CreditGroups(Groups):
    """The distinct sets of musicians, given as indices, that tracks credit."""

    def __init__(self, tracks: Sequence[Musicians]) -> None:
        super().__init__(tracks)
        self.tracks = tracks
        credits = [tracks[track] for track in self.first_track.tolist()]
        self._musicians = np.fromiter(chain.from_iterable(credits), np.intp)
        self._groups = np.repeat(np.arange(len(credits)), [len(each) for each in credits])

    def best(self, relatedness: Scores) -> Scores:
        """Return, for each group, the score of its best-related musician."""
        scores = np.zeros(len(self.sizes))
        related = np.flatnonzero((relatedness > 0).take(self._musicians))
        np.maximum.at(scores, self._groups[related], relatedness[self._musicians[related]])
        return scores
