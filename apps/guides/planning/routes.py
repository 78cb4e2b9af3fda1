"""Where places lie along a route."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.catalog.geo import EARTH_RADIUS_M
from apps.guides.planning.lines import Point, vector_m

Metres = NDArray[np.float64]

STEPS_AT_ONCE = 32


class Spot(NamedTuple):
    """Where on the route one leaves it for a place, and how far off that place is."""

    along_m: float
    off_m: float


class Route:
    """A line of two or more points. It is measured in space, which has no seam and no pole."""

    def __init__(self, line: Sequence[Point]) -> None:
        self._corners = _vectors(line)
        self._steps = np.diff(self._corners, axis=0)
        chords = np.linalg.norm(self._steps, axis=1)
        self._squares = np.maximum(chords**2, 1e-9)
        self._lengths = 2 * EARTH_RADIUS_M * np.arcsin(np.minimum(chords / EARTH_RADIUS_M / 2, 1))
        self._starts = np.cumsum(self._lengths) - self._lengths
        self.length_m = float(self._lengths.sum())

    def passed(self, points: Sequence[Point], radius_m: float) -> list[int]:
        """Return the indices of the points that the route comes within the radius of."""
        vectors = _vectors(points)
        is_near = np.zeros(len(points), bool)
        for first in range(0, len(self._steps), STEPS_AT_ONCE):
            steps = slice(first, first + STEPS_AT_ONCE)
            reach_m = self._lengths[steps].sum() + radius_m
            in_reach = np.linalg.norm(vectors - self._corners[first], axis=1) <= reach_m
            rows = np.flatnonzero(in_reach & ~is_near)
            is_near[rows] = self._nearest(vectors[rows], steps)[1].min(axis=1) <= radius_m
        return np.flatnonzero(is_near).tolist()

    def first_pass_m(self, point: Point, radius_m: float) -> float:
        """Return how far along the route it first passes a point that it does pass."""
        (along,), (off,) = self._nearest(_vectors([point]))
        return float(along[_passes(off, max(radius_m, off.min()))[0]])

    def spots(self, points: Sequence[Point], radius_m: float) -> list[Spot]:
        """Lay the points along the route in their order, each as near to it as that allows.

        All passes within the radius are equally good, and the earliest is taken: a loop may end
        where it began, and a way back may be the way there.
        """
        along, off = self._nearest(_vectors(points))
        # The least cost of laying the points so far, by the step on which the last of them lies.
        costs, before = np.zeros_like(off), np.zeros(off.shape, np.intp)
        steps = np.arange(len(self._steps))
        for row in range(len(points)):
            costs[row] = off[row] + radius_m
            costs[row, _passes(off[row], radius_m)] = 0
            if row:
                least = np.r_[np.inf, np.minimum.accumulate(costs[row - 1])[:-1]]
                where_least = np.maximum.accumulate(np.where(costs[row - 1] < least, steps, 0))
                turning_back = costs[row - 1] + (along[row - 1] - along[row]).clip(0)
                costs[row] += np.minimum(least, turning_back)
                before[row] = np.where(least <= turning_back, np.r_[0, where_least[:-1]], steps)
        spots, step = [], costs[-1].argmin() if points else 0
        for row in reversed(range(len(points))):
            spots.append(Spot(float(along[row, step]), float(off[row, step])))
            step = before[row, step]
        return spots[::-1]

    def _nearest(self, vectors: Metres, steps: slice = slice(None)) -> tuple[Metres, Metres]:
        """Return (point, step) arrays: how far along each step's nearest spot is, and how near."""
        starts, moves = self._corners[:-1][steps], self._steps[steps]
        share = (((vectors[:, None] - starts) * moves).sum(axis=2) / self._squares[steps]).clip(
            0, 1
        )
        spots = starts + share[..., None] * moves
        spots *= EARTH_RADIUS_M / np.linalg.norm(spots, axis=2, keepdims=True).clip(1)
        off = np.linalg.norm(vectors[:, None] - spots, axis=2)
        return self._starts[steps] + share * self._lengths[steps], off


def _passes(off: Metres, radius_m: float) -> list[int]:
    """Return the nearest step of each run of steps within the radius."""
    within = np.flatnonzero(off <= radius_m)
    runs = np.split(within, np.flatnonzero(np.diff(within) > 1) + 1)
    return [int(run[off[run].argmin()]) for run in runs if len(run)]


def _vectors(points: Sequence[Point]) -> Metres:
    return np.array([vector_m(point) for point in points]).reshape(-1, 3)
