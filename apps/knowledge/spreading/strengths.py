"""A place's ties, as the sparse arrays that ranking weighs against its mood."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.knowledge.graph.atlas import Level
from apps.knowledge.spreading.scores import Floats, Scored

# At each level, the score whose strength is 1 - 1/e.
OWN_SCORE, CITY_SCORE, DISTANT_SCORE = 6, 3, 0.3


class Tied(NamedTuple):
    """Distinct musicians or tracks, and the strength of each one's tie, from 0 to 1."""

    indices: NDArray[np.intp]
    strengths: Floats

    def also(self, strengths: Mapping[int, float]) -> "Tied":
        """Add other evidence. Two strengths a and b make 1 - (1 - a)(1 - b)."""
        if not strengths:
            return self
        merged = dict(zip(self.indices.tolist(), self.strengths.tolist(), strict=True))
        for index, strength in strengths.items():
            merged[index] = 1 - (1 - strength) * (1 - merged.get(index, 0))
        return Tied(np.fromiter(merged, np.intp), np.fromiter(merged.values(), float))


UNTIED = Tied(np.empty(0, np.intp), np.empty(0))


class Ties(NamedTuple):
    """Each level has its own scale. The first three hold musicians, and the others tracks."""

    own: Tied = UNTIED  # To the place itself.
    city: Tied = UNTIED
    distant: Tied = UNTIED  # To its region, its country or a former state, or by its style's era.
    own_tracks: Tied = UNTIED
    city_tracks: Tied = UNTIED


def graph_ties(scored: Scored) -> Ties:
    """Put each related musician at the closest level where they meet the place.

    strength = 1 - exp(-score / that level's constant)
    """
    left = scored.scores > 0
    levels = []
    for meeting, usual_score in [
        (scored.meeting_at(Level.SITE), OWN_SCORE),
        (scored.meeting_at(Level.TOWN), CITY_SCORE),
        (left, DISTANT_SCORE),
    ]:
        indices = np.flatnonzero(left & meeting)
        left[indices] = False
        levels.append(Tied(indices, -np.expm1(scored.scores[indices] / -usual_score)))
    return Ties(*levels)
