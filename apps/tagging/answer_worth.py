"""How much one more answer in the survey would change. Arrays are (item, tag) unless stated."""

import numpy as np
from numpy.typing import NDArray

from apps.tagging.agreement import (
    MIN_PERCENT,
    MIN_TAGGERS,
    PREDICTION_VOTES,
    UNDECIDED,
    Evidence,
    is_agreed,
)

Floats = NDArray[np.floating]

UNHEARD = 0.2  # An item that is in no list may yet get into one.
ONE_SHORT = 0.5  # Against doubt, which is about 0.4 for an average item and 1 at most.


def worth(evidence: Evidence, probabilities: Floats, heard: Floats) -> Floats:
    """Return reach * (doubt + ONE_SHORT * short) for each item, over the tags that are undecided.

    `doubt` is the mean of 4 p (1 - p), where a tag with no probability has p = 1/2. `short` is 1
    if the item has votes, and one more could add or remove a tag, or be the second to choose it.
    """
    is_open = evidence.curator == UNDECIDED
    doubts = np.nan_to_num(4 * probabilities * (1 - probabilities), nan=1) * is_open
    margins = evidence.margins
    is_near = (margins >= MIN_PERCENT - 100) & (margins < MIN_PERCENT)
    is_near |= (evidence.chosen == MIN_TAGGERS - 1) & is_agreed(
        evidence.offered + 1, evidence.chosen + 1
    )
    is_short = (is_near & is_open & (evidence.offered > 0)).any(axis=1)
    doubt = doubts.sum(axis=1) / max(doubts.shape[1], 1)
    return reach(heard, evidence.offered.max(axis=1, initial=0)) * (doubt + ONE_SHORT * is_short)


def reach(heard: Floats, taggers: NDArray[np.integer]) -> Floats:
    """Take and return (item,). What an answer takes off an estimate's variance falls as a square.

    `heard` sums 1 / position over the lists that the item is in.
    """
    return (UNHEARD + heard) * (PREDICTION_VOTES / (PREDICTION_VOTES + taggers)) ** 2
