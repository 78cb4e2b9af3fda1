"""Comparing a place's tags with every track's, and what curators and listeners add."""

from collections.abc import Mapping, Sequence

import numpy as np

from apps.recommendations.scoring.borda import Count
from apps.recommendations.scoring.groups import Flags, Indices, ProfileGroups
from apps.recommendations.scoring.jaccard import Scores, jaccard, tag_weights

PIN_STEP = 3.0  # More than any track's points.
FEWEST_POINTS = 1e-6


class TagSpace:
    """Tracks' profiles, with each tag's weight among them and the places.

    An item without tags is not compared with anything, so it does not count towards f(t).
    """

    def __init__(self, groups: ProfileGroups, places: Flags) -> None:
        self.groups = groups
        tagged = groups.profiles @ groups.sizes + places.sum(axis=0)
        item_count = groups.profiles.any(axis=0) @ groups.sizes + places.any(axis=1).sum()
        self.weights = tag_weights(tagged, int(item_count))
        self._weighted = groups.profiles * self.weights[:, None]
        self._totals = self._weighted.sum(axis=0)

    def similarity(self, place: Flags) -> Scores:
        """Return equation 1 for each group."""
        return jaccard(place, self.weights, self._weighted, self._totals)


def shifted(points: Scores, tracks: Indices, shifts: Mapping[int, float]) -> Scores:
    """Add listeners' shifts, which bring no track into a ranking and take none out of it."""
    moved = np.flatnonzero(np.isin(tracks, list(shifts)) & (points > 0))
    points = points.copy()
    points[moved] += [shifts[track] for track in tracks[moved].tolist()]
    points[moved] = np.maximum(points[moved], FEWEST_POINTS)
    return points


def overruled(
    count: Count, pins: Sequence[Indices], shifts: Mapping[int, float], size: int
) -> Count:
    """Apply the shifts, then raise each pin's tracks above those of later pins and the rest."""
    if not (pins or shifts):
        return count
    heights = np.zeros(size, np.min_scalar_type(len(pins)))
    for height, tracks in enumerate(reversed(pins), start=1):
        heights[tracks] = height

    def adjust(tracks: Indices, points: Scores) -> Scores:
        if shifts:
            points = shifted(points, tracks, shifts)
        return points + PIN_STEP * heights.take(tracks)

    adjusted = np.concatenate([np.fromiter(shifts, np.intp), *pins])
    return count._replace(adjusted=adjusted, adjust=adjust)


def shuffled(allowed: Flags, seed: int) -> Scores:
    """Return Borda points for a seeded random order of the allowed tracks."""
    count = int(allowed.sum())
    scores = np.zeros(len(allowed))
    scores[allowed] = (np.random.default_rng(seed).permutation(count) + 1) / max(count, 1)
    return scores
