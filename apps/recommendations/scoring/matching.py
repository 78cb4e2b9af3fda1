"""The methods' scores for one place."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apps.recommendations.scoring.borda import borda_points
from apps.recommendations.scoring.groups import CreditGroups, Flags, ProfileGroups
from apps.recommendations.scoring.jaccard import DECIMALS, Scores, jaccard, tag_weights
from apps.recommendations.scoring.ordering import best_first, varied

MAX_BORDA = 2


class TagSpace:
    """Tracks' profiles, with each tag's weight among them and the places.

    An item without tags is not compared with anything, so it does not count towards f(t).
    """

    def __init__(self, groups: ProfileGroups, places: Flags) -> None:
        self.groups = groups
        tagged = groups.tracks.sum(axis=0) + places.sum(axis=0)
        item_count = groups.tracks.any(axis=1).sum() + places.any(axis=1).sum()
        self.weights = tag_weights(tagged, int(item_count))
        self._totals = self.weights @ groups.profiles

    def similarity(self, place: Flags) -> Scores:
        """Return equation 1 for each group."""
        return jaccard(place, self.groups.profiles, self.weights, self._totals)


class Match:
    """One place against every track. Each result is (track,)."""

    def __init__(self, place: Flags, relatedness: Scores, credits: CreditGroups) -> None:
        self.place = place
        self.credits = credits
        self._related = credits.best(relatedness)

    def knowledge(self) -> Scores:
        return self._related[self.credits.of_track]

    def tags(self, space: TagSpace) -> Scores:
        return space.similarity(self.place)[space.groups.of_track]

    def borda(self, space: TagSpace) -> Scores:
        points = borda_points(space.similarity(self.place), space.groups.sizes)
        return (points[space.groups.of_track] + self._knowledge_points).round(DECIMALS)

    def curated_order(
        self, scores: Scores, space: TagSpace, opposed: Flags, pinned: Collection[int] = ()
    ) -> Iterator[int]:
        """Yield tracks by score, with those that clash last, and with variety.

        Neither rule holds back a track that is pinned by name.
        """
        clashes = space.groups.clashes(self.place, opposed)[space.groups.of_track]
        clashes[list(pinned)] = False
        tiers = (best_first(scores * (clashes == last)) for last in (False, True))
        return varied(tiers, self.credits.tracks.__getitem__, pinned)

    @cached_property
    def _knowledge_points(self) -> Scores:
        return borda_points(self._related, self.credits.sizes)[self.credits.of_track]


def lifted(scores: Scores, pins: Sequence[NDArray[np.intp]]) -> Scores:
    """Raise each pin's tracks above all those of later pins, and those above the rest."""
    lift = np.zeros(len(scores))
    for height, tracks in enumerate(reversed(pins), start=1):
        lift[tracks] = height * (MAX_BORDA + 1)
    return scores + lift


def shuffled(allowed: Flags, seed: int) -> Scores:
    """Return Borda points for a seeded random order of the allowed tracks."""
    count = int(allowed.sum())
    scores = np.zeros(len(allowed))
    scores[allowed] = (np.random.default_rng(seed).permutation(count) + 1) / max(count, 1)
    return scores
