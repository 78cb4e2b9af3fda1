"""The paper's normalised Borda count, worked out only as far down as a list is read."""

from collections.abc import Callable, Iterator, Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np

from apps.recommendations.scoring.groups import Flags, Groups, Indices
from apps.recommendations.scoring.jaccard import Scores
from apps.recommendations.scoring.order import in_lots

# Sums that are equal on paper can differ in their last bits, which must not break a tie.
DECIMALS = 12
# Two unrelated rankings of N tracks share about d² / N of their first d, so d starts near √N.
DEPTH_PER_ROOT, DEEPENING = 8, 4


class Ballot:
    """One ranking, from a score for each group of tracks.

    A track's points are (N - position + 1) / N, where N counts the tracks that score above zero;
    the others get none. Tied tracks share the mean of their positions.
    """

    def __init__(self, scores: Scores, groups: Groups) -> None:
        self.scores, self.groups = scores, groups
        # Positive floats sort as their bits do, and sorting is several times as fast as argsort.
        # So each group's number takes the place of its score's last bits, past its ninth digit.
        ranked, bits = np.flatnonzero(scores > 0), len(scores).bit_length()
        low = (1 << bits) - 1
        keys = scores.take(ranked).view(np.int64)
        keys += low >> 1
        keys &= ~low
        keys |= ranked
        keys.sort()
        self._order = keys & low  # Worst first.
        self._counts = np.zeros(len(keys) + 1, np.intp)  # Of the tracks before each group.
        groups.sizes.take(self._order).cumsum(out=self._counts[1:])
        self.size = int(self._counts[-1])

        keys >>= bits
        is_edge = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
        edges = np.flatnonzero(is_edge)  # Of the runs of tied groups.
        counts = self._counts.take(edges)
        points = (counts[1:] + counts[:-1] + 1) / (2 * max(self.size, 1))
        self._points = np.zeros(len(scores))
        self._points[self._order] = points.repeat(edges[1:] - edges[:-1])

    def points(self, tracks: Indices) -> Scores:
        return self._points.take(self.groups.of_track.take(tracks))

    def head(self, depth: int) -> tuple[Indices, float]:
        """Return at least the best `depth` tracks, and the most points that any other has."""
        cut = max(int(self._counts.searchsorted(self.size - depth, "right")) - 1, 0)
        others = self._points.item(self._order[cut - 1]) if cut else 0
        return self.groups.members(self._order[cut:]), others


class Count(NamedTuple):
    """Rankings with the weight of each."""

    ballots: Sequence[tuple[Ballot, float]]

    def points(self, tracks: Indices) -> Scores:
        total = np.zeros(len(tracks))
        for ballot, weight in self.ballots:
            total += weight * ballot.points(tracks)
        return total.round(DECIMALS)

    def best_first(self, keep: Callable[[Indices], Flags]) -> Iterator[int]:
        """Yield the kept tracks that have points, best first; of equals, the lowest index first.

        This is Fagin's threshold algorithm: a track in no ranking's head has at most the sum of
        the points below those heads, so whatever beats that sum is in its final order.
        """
        shortest = min(ballot.size for ballot, _ in self.ballots)
        depth, ceiling = DEPTH_PER_ROOT * isqrt(shortest + 100), np.inf
        while ceiling > 0:
            heads = [(*ballot.head(depth), weight) for ballot, weight in self.ballots]
            floor = np.float64(sum(weight * others for _, others, weight in heads)).round(DECIMALS)
            tracks = np.concatenate([head for head, _, _ in heads])
            points = self.points(tracks)
            for lot in in_lots(points, np.flatnonzero((points > floor) & (points <= ceiling))):
                kept = lot[keep(tracks[lot])]
                best = tracks[kept][np.lexsort((tracks[kept], -points[kept]))]
                yield from dict.fromkeys(best.tolist())  # A track can be in several heads.
            depth, ceiling = depth * DEEPENING, floor
