"""Tracks with the same tags, or the same credits, score alike, so each group is scored once."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from apps.recommendations.scoring.jaccard import Scores
from apps.recommendations.scoring.order import Musicians

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


class Groups:
    """Tracks, by the number of each one's group."""

    def __init__(self, of_track: Indices, count: int = 0) -> None:
        self.of_track = of_track
        self.sizes = np.bincount(of_track, minlength=count)
        self._members = np.argsort(of_track, kind="stable")
        self._starts = self.sizes.cumsum() - self.sizes

    def first_tracks(self) -> Indices:
        return self._members[self._starts]

    def members(self, groups: Indices) -> Indices:
        sizes = self.sizes.take(groups)
        offsets = (self._starts.take(groups) - sizes.cumsum() + sizes).repeat(sizes)
        return self._members.take(offsets + np.arange(len(offsets)))


def numbered(keys: Iterable[Hashable]) -> Indices:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


class ProfileGroups(Groups):
    """The distinct rows of a (track, tag) array."""

    def __init__(self, tracks: Flags) -> None:
        super().__init__(numbered(map(bytes, np.packbits(tracks, axis=1).tolist())))
        self.tracks = tracks
        self.profiles = np.ascontiguousarray(tracks[self.first_tracks()].T)  # (tag, group)


def clashing_tags(place: Flags, opposed: Flags) -> Flags:
    """Return the tags that are opposed to one of the place's, and that the place lacks."""
    return opposed[place].any(axis=0) & ~place


class CreditGroups(Groups):
    """The distinct sets of musicians, given as indices, that tracks credit."""

    def __init__(self, tracks: Sequence[Musicians], musician_count: int = 0) -> None:
        super().__init__(numbered(tracks))
        self.tracks = tracks
        credits = [tracks[track] for track in self.first_tracks().tolist()]
        self._credits = Groups(np.fromiter(chain.from_iterable(credits), np.intp))  # By musician.
        self._groups = np.repeat(np.arange(len(credits)), [len(each) for each in credits])

        # Every credit of every track. A track with none gets one, for a musician who is nobody.
        nobody = max(musician_count, len(self._credits.sizes))
        filled = [each or (nobody,) for each in tracks]
        self._credited = np.repeat(np.arange(len(tracks)), [len(each) for each in filled])
        self._by_track = Groups(self._credited)
        self._by_musician = Groups(np.fromiter(chain.from_iterable(filled), np.intp), nobody + 1)

    def tracks_of(self, musicians: Indices) -> tuple[Indices, Indices]:
        """Return the tracks of each of these musicians in turn, and how many each has."""
        credits = self._by_musician
        return self._credited.take(credits.members(musicians)), credits.sizes.take(musicians)

    def table(self, levels: Sequence[tuple[Indices, Scores]]) -> NDArray[np.float32]:
        """Return (level, musician) strengths, from some musicians and their strengths for each."""
        table = np.zeros((len(levels), len(self._by_musician.sizes)), np.float32)
        for row, (musicians, strengths) in zip(table, levels, strict=True):
            row[musicians] = strengths
        return table

    def strongest(self, table: NDArray[np.float32], tracks: Indices) -> NDArray[np.float32]:
        """Return, as (level, track), the highest strength among each track's musicians."""
        musicians = self._by_musician.of_track.take(self._by_track.members(tracks))
        counts = self._by_track.sizes.take(tracks)
        return np.maximum.reduceat(table.take(musicians, axis=1), counts.cumsum() - counts, axis=1)

    def best(self, relatedness: Scores) -> Scores:
        """Return, for each group, the score of its best-related musician."""
        scores = np.zeros(len(self.sizes))
        related = np.flatnonzero(relatedness[: len(self._credits.sizes)] > 0)
        credits = self._credits.members(related)
        musicians = self._credits.of_track.take(credits)
        np.maximum.at(scores, self._groups.take(credits), relatedness.take(musicians))
        return scores
