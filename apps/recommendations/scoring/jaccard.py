"""The paper's equation 1: Jaccard similarity in which rare tags weigh more."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]


def tag_weights(tagged: NDArray[np.integer], item_count: int) -> Scores:
    """Return -log f(t), where f(t) is the share of the items that have the tag.

    A tag on every item weighs nothing. One on no item weighs as if it were on one. Weights are
    rounded to a binary grid, on which sums are exact, so that their order breaks no tie.
    """
    return np.round(np.log(max(item_count, 1) / np.maximum(tagged, 1)) * 2**32) / 2**32


def jaccard(
    place: NDArray[np.bool_], weights: Scores, profiles: NDArray[np.bool_], totals: Scores
) -> Scores:
    """Return, for each profile, the weight of the shared tags over that of the tags on either.

    `place` and `weights` are (tag,). `profiles` is (tag, profile), and `totals` has the weight of
    each one's tags. 0/0 is 0.
    """
    shared = np.zeros(len(totals))
    if own := weights[place].sum():
        for tag in np.flatnonzero(place).tolist():
            shared += weights[tag] * profiles[tag]
        either = totals - shared
        either += own
        shared /= either
    return shared
