"""From scores to a handful of tags that do not contradict each other."""

import numpy as np

from apps.tagging.agreement import Flags
from apps.tagging.places.prior import Floats

# The score that a place's first, second, ... tag needs. There is no seventh.
NEEDED = np.array([0.3, 0.15, 0.15, 0.15, 0.3, 0.55, np.inf])


def choose(scores: Floats, opposed: Flags, held: Flags) -> Flags:
    """Take each place's best words in turn, but none opposed to one that it holds or has taken.

    `opposed` is (word, word) and symmetrical; the other arrays are (place, word).
    """
    places = np.arange(len(scores))
    chosen = np.zeros(scores.shape, bool)
    barred = held @ opposed
    for words in np.argsort(-scores, axis=1, kind="stable").T:
        taken = (scores[places, words] >= NEEDED[chosen.sum(axis=1)]) & ~barred[places, words]
        chosen[places, words] = taken
        barred[taken] |= opposed[words[taken]]
    return chosen
