"""From evidence to profiles. Every array is (item, tag)."""

from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int32]
Flags = NDArray[np.bool_]

MIN_TAGGERS = 2
MIN_PERCENT = 30
# What a machine said of a tag is worth this many ticks above or below MIN_PERCENT, in hundredths.
# So two taggers who agree add a tag, and it takes five who pass one over to remove it.
HEAD_START = 120
PREDICTION_VOTES = 10  # In how strongly an item has a tag, a machine counts as this many taggers.
CURATOR_WEIGHT = 10  # To a learner, a curator's decision is worth this many taggers.

YES, UNDECIDED, NO = 1, 0, -1


class Basis(IntEnum):
    """What settles a tag for an item. A higher one outranks a lower."""

    PREDICTION = 0
    DEMO = 1
    CROWD = 2
    CURATOR = 3

    @property
    def label(self) -> str:
        return ["predicted", "model-labelled", "taggers", "curator"][self]

    @property
    def is_machine(self) -> bool:
        return self < Basis.CROWD


def is_agreed(offered: Counts, chosen: Counts) -> Flags:
    """The paper's rule, which knows only votes."""
    return (chosen >= MIN_TAGGERS) & (100 * chosen >= MIN_PERCENT * offered)


def without_prompting(
    offered: Counts, chosen: Counts, *, prompted: Counts, left_ticked: Counts
) -> tuple[Counts, Counts]:
    """Return the offers and choices that remain once words that came ticked are discounted.

    Leaving a word ticked is no vote for it. Unticking it is a vote against, but each tagger who
    left it cancels one who did not: or two doubters would outvote any number who agreed.
    """
    unticked = prompted - left_ticked
    return offered - left_ticked - np.minimum(left_ticked, unticked), chosen - left_ticked


@dataclass(frozen=True)
class Evidence:
    offered: Counts  # How many taggers were offered the word.
    chosen: Counts  # How many of them chose it.
    curator: NDArray[np.int8]  # YES, NO or UNDECIDED.
    demo: NDArray[np.int8]  # The same, for the demo's model-labelled tags.
    predicted: Flags

    @cached_property
    def agreed(self) -> Flags:
        return is_agreed(self.offered, self.chosen)

    @cached_property
    def by_paper(self) -> Flags:
        """The profiles in which the paper's rule replaces a machine's word, wherever it applies."""
        return self._under_curators(np.where(self._is_voted, self.agreed, self._by_machine))

    @cached_property
    def human(self) -> Flags:
        """The same without predictions. The demo's labels stand in for people's."""
        return self._under_curators(np.where(self._is_voted, self.agreed, self.demo == YES))

    @cached_property
    def best(self) -> Flags:
        """The profiles by all the evidence: votes shift a machine's word, and curators decide.

        Taggers who each chose something, but agree on nothing, leave an item those of the
        machine's tags that most of them chose.
        """
        best = self._under_curators(self._by_machine)
        rows = np.flatnonzero(self._is_voted.any(axis=1))  # Few, in a large catalogue.
        voted = Evidence(*(getattr(self, field.name)[rows] for field in fields(self)))
        settled = voted._under_curators(voted.margins >= 0)
        is_emptied = voted.chosen.any(axis=1) & ~settled.any(axis=1)
        margins = np.where(best[rows], voted.margins, -np.inf)
        is_likeliest = best[rows] & (margins == margins.max(axis=1, keepdims=True, initial=-np.inf))
        best[rows] = np.where(np.expand_dims(is_emptied, 1), is_likeliest, settled)
        return best

    @cached_property
    def margins(self) -> Counts:
        """By how much the votes and the machine give a tag, in hundredths of a tick.

        An item that no machine has tagged has nothing to shift, and goes by the paper's rule.
        """
        surplus = 100 * self.chosen - MIN_PERCENT * self.offered
        shifted = surplus + np.where(self._by_machine, HEAD_START, -HEAD_START)
        unaided = np.minimum(surplus, 100 * (self.chosen - MIN_TAGGERS))
        return np.where(self._by_machine.any(axis=1, keepdims=True), shifted, unaided)

    @cached_property
    def basis(self) -> NDArray[np.int8]:
        """A verdict is the crowd's only if the votes alone would give it too."""
        is_borne_out = self._is_voted & (self.agreed == self.best)
        return np.select(
            [self.curator != UNDECIDED, is_borne_out, self.demo != UNDECIDED],
            [np.int8(Basis.CURATOR), np.int8(Basis.CROWD), np.int8(Basis.DEMO)],
            np.int8(Basis.PREDICTION),
        )

    @cached_property
    def _is_voted(self) -> Flags:
        return self.offered >= MIN_TAGGERS

    @cached_property
    def _by_machine(self) -> Flags:
        return (self.demo == YES) | (self.predicted & (self.demo == UNDECIDED))

    def _under_curators(self, tags: Flags) -> Flags:
        return (self.curator == YES) | (tags & (self.curator == UNDECIDED))

    def training_labels(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return what learners may train on: vote shares or decisions, and the weight of each."""
        decided = self.curator != UNDECIDED
        shares = np.where(decided, self.curator == YES, self.chosen / np.maximum(self.offered, 1))
        weights = np.where(decided, CURATOR_WEIGHT, self.offered)
        return shares.astype(np.float32), weights.astype(np.float32)
