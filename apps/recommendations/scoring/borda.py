"""The paper's normalised Borda count."""

import numpy as np
from numpy.typing import NDArray

from apps.recommendations.scoring.jaccard import Scores


def borda_points(scores: Scores, sizes: NDArray[np.integer]) -> Scores:
    """Return (N - position + 1) / N for each group of `sizes` tracks that share a score.

    N counts the tracks that score above zero; the others get no points. Tied tracks share the
    mean of their positions. Ranking groups gives the same points as ranking every track.
    """
    ranked = np.flatnonzero(scores > 0)
    _, level = np.unique(scores[ranked], return_inverse=True)
    tied = np.bincount(level, weights=sizes[ranked])
    points = np.zeros(len(scores))
    points[ranked] = ((tied.cumsum() - (tied - 1) / 2) / max(tied.sum(), 1))[level]
    return points
