"""Tracks with the same tags, or the same credits, score alike, so each group is scored once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from apps.core.array_tables import stable_order
from apps.recommendations.scoring.jaccard import Scores

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Groups:
    """Tracks, by the number of each one's group."""

    of_track: Indices
    sizes: Indices
    starts: Indices  # Of each group in `order`.
    order: Indices

    @classmethod
    def of(cls, of_track: Indices, count: int = 0) -> Self:
        sizes = np.bincount(of_track, minlength=count)
        return cls(of_track, sizes, sizes.cumsum() - sizes, stable_order(of_track))

    def first_tracks(self) -> Indices:
        return self.order[self.starts]

    def members(self, groups: Indices) -> Indices:
        return self.order.take(_runs(self.starts.take(groups), self.sizes.take(groups)))


def _runs(starts: Indices, sizes: Indices) -> Indices:
    offsets = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return offsets + np.arange(len(offsets))


@dataclass(frozen=True, eq=False)
class ProfileGroups:
    """The distinct rows of a (track, tag) array."""

    tracks: Flags
    groups: Groups
    profiles: Flags  # (tag, group)

    @classmethod
    def of(cls, tracks: Flags) -> Self:
        numbers = np.zeros(len(tracks), np.intp)
        for start in range(0, tracks.shape[1], 32):
            for byte in np.packbits(tracks[:, start : start + 32], axis=1).T:
                numbers = numbers << 8 | byte
            numbers = np.unique_inverse(numbers).inverse_indices
        groups = Groups.of(numbers)
        return cls(tracks, groups, np.ascontiguousarray(tracks[groups.first_tracks()].T))


def clashing_tags(place: Flags, opposed: Flags) -> Flags:
    """Return the tags that are opposed to one of the place's, and that the place lacks."""
    return opposed[place].any(axis=0) & ~place


@dataclass(frozen=True, eq=False)
class Credits:
    """Who is on which track. Musicians are given by index."""

    tracks: Indices  # Of each credit, ascending.
    edges: Indices  # Where each track's credits begin, and where the last one's end.
    by_musician: Groups  # Of credits.
    alike: Groups  # Of tracks. Those with one and the same musician, or with none, go together.

    @classmethod
    def of(cls, tracks: Indices, musicians: Indices, track_count: int, musician_count: int) -> Self:
        """Take the two ends of each credit. A track's musicians keep their order."""
        order = stable_order(tracks)
        tracks, musicians = tracks[order], musicians[order]
        counts = np.bincount(tracks, minlength=track_count)
        numbers = np.full(track_count, musician_count)
        numbers[tracks] = np.where(counts[tracks] == 1, musicians, musician_count + 1 + tracks)
        alike = Groups.of(((np.bincount(numbers) > 0).cumsum() - 1)[numbers])
        edges = np.concatenate([[0], counts.cumsum()])
        return cls(tracks, edges, Groups.of(musicians, musician_count), alike)

    @property
    def musician_count(self) -> int:
        return len(self.by_musician.sizes)

    def on(self, track: int) -> list[int]:
        edges, musicians = self._views
        return musicians[edges[track] : edges[track + 1]].tolist()

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self.edges.data, self.by_musician.of_track.data

    def musicians_of(self, tracks: Indices) -> tuple[Indices, Indices]:
        """Return the musicians of each of these tracks in turn, and whose each is, by position."""
        starts = self.edges.take(tracks)
        counts = self.edges.take(tracks + 1) - starts
        musicians = self.by_musician.of_track.take(_runs(starts, counts))
        return musicians, np.arange(len(tracks)).repeat(counts)

    def tracks_of(self, musicians: Indices) -> tuple[Indices, Indices]:
        """Return the tracks of each of these musicians in turn, and whose each is, by position."""
        credits, counts = self.by_musician.members(musicians), self.by_musician.sizes[musicians]
        return self.tracks.take(credits), np.arange(len(musicians)).repeat(counts)

    def best(self, relatedness: Scores) -> Scores:
        """Return, for each group of like tracks, the score of its best-related musician."""
        scores = np.zeros(len(self.alike.sizes))
        related = np.flatnonzero(relatedness > 0)
        tracks, whose = self.tracks_of(related)
        np.maximum.at(scores, self.alike.of_track.take(tracks), relatedness[related].take(whose))
        return scores
