"""The papers' comparison of a place's tags with every track's, and their random order."""

import numpy as np

from apps.recommendations.scoring.groups import Flags, ProfileGroups
from apps.recommendations.scoring.jaccard import Scores, jaccard, tag_weights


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


def shuffled(allowed: Flags, seed: int) -> Scores:
    """Return Borda points for a seeded random order of the allowed tracks."""
    count = int(allowed.sum())
    scores = np.zeros(len(allowed))
    scores[allowed] = (np.random.default_rng(seed).permutation(count) + 1) / max(count, 1)
    return scores
