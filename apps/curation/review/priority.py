"""How much it is worth asking a person about each item. Arrays are (item, tag) unless stated."""

import numpy as np
from numpy.typing import NDArray

from apps.tagging.agreement import Basis, Evidence, Flags

Floats = NDArray[np.floating]


def unreviewed(evidence: Evidence) -> Flags:
    """The tags that an item has on a machine's word alone."""
    return evidence.best & (evidence.basis < Basis.CROWD)


def priorities(evidence: Evidence, probabilities: Floats, teaches: Flags, reach: Floats) -> Floats:
    """Sum, over each item's unreviewed tags, what an answer teaches and what it changes.

    With p the tag's probability, n the items on which people have labelled that tag, and f the
    share of items that have it:

        teaches  4 p (1 - p) / sqrt(1 + n / 10)     doubtful tags, of words with few labels
        changes  (1 - p) (-log f) log(2 + reach)    likely mistakes, that weigh much and are heard

    `teaches` (item,) says whether learners train on the item, and `reach` (item,) in how many
    recommendations it takes part.
    """
    labelled = (evidence.training_labels()[1][teaches] > 0).sum(axis=0)
    lesson = 4 * probabilities * (1 - probabilities) / np.sqrt(1 + labelled / 10)

    tagged = max(evidence.best.any(axis=1).sum(), 1)
    weight = np.log(tagged / np.maximum(evidence.best.sum(axis=0), 1))
    change = (1 - probabilities) * weight * np.log(2 + reach)[:, None]

    return (lesson * teaches[:, None] + change).sum(axis=1, where=unreviewed(evidence))
