"""How far the system's similarities lie from people's (Olivier, Waselewsky and Pinkwart, 5).

Similarities run from 0 to 100 here, as they do for participants.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

import numpy as np

from apps.search.scoring.words import Description

SATISFYING_WITHIN = 10
STILL_SATISFYING_WITHIN = 15
SHARES_OF_WORDS = [0.1, 0.25, 0.5, 0.75, 1]


def table_one_row(differences: Iterable[float]) -> tuple[int, int, int]:
    """Count the pairs that are satisfying, still satisfying and dissatisfying.

    The paper's table is headed "<10%", but its text puts exactly 10 points in the first class.
    """
    sizes = [round(abs(difference), 6) for difference in differences]
    classes = Counter(bisect_left([SATISFYING_WITHIN, STILL_SATISFYING_WITHIN], s) for s in sizes)
    return classes[0], classes[1], classes[2]


def concordance(system: Sequence[float], ratings: Sequence[float]) -> float:
    """Return Kendall's count of one person's pairs in the system's order, less those against it.

    If their ratings have nothing to do with the system's figures, it is zero on average.
    """
    orders = [np.sign(np.subtract.outer(figures, figures)) for figures in (system, ratings)]
    return float((orders[0] * orders[1]).sum() / 2)


def thinned(description: Description, share: float, random: Random) -> Description:
    """Keep each match of each word with this probability, as if fewer games had been played."""
    kept = {
        category: Counter(word for word in Counter(counts).elements() if random.random() < share)
        for category, counts in description.items()
    }
    return {category: counts for category, counts in kept.items() if counts}
