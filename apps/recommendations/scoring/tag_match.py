"""The papers' comparison of a place's tags with every track's, and their random order."""

import numpy as np

from apps.recommendations.scoring.groups import Flags, ProfileGroups
from apps.recommendations.scoring.jaccard import Scores, jaccard, tag_weights


class TagSpace:
    """Tracks' profiles, with each tag's weight among them and the places.

    An item without tags is not compared with anything, so it does not count towards f(t).
    """

    def __init__(self, tracks: ProfileGroups, places: Flags) -> None:
        self.tracks, self.groups, self._profiles = tracks.tracks, tracks.groups, tracks.profiles
        sizes = self.groups.sizes
        tagged = np.einsum("tg,g->t", self._profiles, sizes) + places.sum(axis=0)
        item_count = self._profiles.any(axis=0) @ sizes + places.any(axis=1).sum()
        self.weights = tag_weights(tagged, int(item_count))
        self._totals = np.einsum("t,tg->g", self.weights, self._profiles)

    def similarity(self, place: Flags) -> Scores:
        """Return equation 1 for each group."""
        return jaccard(place, self.weights, self._profiles, self._totals)


def shuffled(allowed: Flags, seed: int) -> Scores:
    """Return Borda points for a seeded random order of the allowed tracks."""
    count = int(allowed.sum())
    scores = np.zeros(len(allowed))
    scores[allowed] = (np.random.default_rng(seed).permutation(count) + 1) / max(count, 1)
    return scores
