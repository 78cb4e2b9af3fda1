"""From evidence to profiles. Every array is (item, tag)."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int32]
Flags = NDArray[np.bool_]

MIN_TAGGERS = 2
MIN_PERCENT = 30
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
        return (self.chosen >= MIN_TAGGERS) & (100 * self.chosen >= MIN_PERCENT * self.offered)

    @cached_property
    def basis(self) -> NDArray[np.int8]:
        return np.select(
            [self.curator != UNDECIDED, self.offered >= MIN_TAGGERS, self.demo != UNDECIDED],
            [np.int8(Basis.CURATOR), np.int8(Basis.CROWD), np.int8(Basis.DEMO)],
            np.int8(Basis.PREDICTION),
        )

    @cached_property
    def best(self) -> Flags:
        """The profiles by the best evidence for each tag."""
        verdicts = [self.predicted, self.demo == YES, self.agreed, self.curator == YES]
        return np.choose(self.basis, verdicts)

    @cached_property
    def human(self) -> Flags:
        """The profiles without predictions. The demo's labels stand in for people's."""
        return self.best & (self.basis != Basis.PREDICTION)

    def training_labels(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return what learners may train on: vote shares or decisions, and the weight of each."""
        decided = self.curator != UNDECIDED
        shares = np.where(decided, self.curator == YES, self.chosen / np.maximum(self.offered, 1))
        weights = np.where(decided, CURATOR_WEIGHT, self.offered)
        return shares.astype(np.float32), weights.astype(np.float32)
