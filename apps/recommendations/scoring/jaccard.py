"""The paper's equation 1: Jaccard similarity in which rare tags weigh more."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

# Sums that are equal on paper can differ in their last bits, which must not break a tie.
DECIMALS = 12


def tag_weights(tagged: NDArray[np.integer], item_count: int) -> Scores:
    """Return -log f(t), where f(t) is the share of the items that have the tag.

    A tag on every item weighs nothing. One on no item weighs as if it were on one.
    """
    return np.log(max(item_count, 1) / np.maximum(tagged, 1))


def jaccard(place: NDArray[np.bool_], profiles: Scores, weights: Scores, totals: Scores) -> Scores:
    """Return, for each profile, the weight of the shared tags over that of the tags on either.

    `place` is (tag,) and `profiles` is 0/1 (tag, profile). `totals` is `weights @ profiles`, which
    is the same for every place. 0/0 is 0.
    """
    shared = weights[place] @ profiles[place]
    either = totals + weights[place].sum() - shared
    return np.divide(shared, either, out=np.zeros_like(shared), where=shared > 0).round(DECIMALS)
