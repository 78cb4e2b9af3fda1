"""The paper's way of choosing a threshold: by the size of the profiles that it gives."""

import numpy as np

from apps.tagging.taggers.base import Floats


def threshold_for_size(probabilities: Floats, tags_per_track: float) -> float:
    """Return the threshold whose mean profile size is nearest to the one asked for.

    `probabilities` is (track, word). A word of probability 0 is never let in.
    """
    values, counts = np.unique(probabilities[probabilities > 0], return_counts=True)
    if not len(values):
        return 1.0
    sizes = counts[::-1].cumsum()[::-1] / len(probabilities)
    return float(values[np.abs(sizes - tags_per_track).argmin()])
