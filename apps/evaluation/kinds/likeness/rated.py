"""The pairs of a study, with the ratings that they were given."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from apps.evaluation.kinds.likeness.questions import system_figures
from apps.evaluation.models import Step, Stimulus
from apps.evaluation.reports.responses import grouped


@dataclass(frozen=True)
class Rated:
    stimulus: Stimulus
    steps: Sequence[Step]

    def ratings(self, aspect: str = "overall") -> list[float]:
        return [step.answer[aspect] for step in self.steps]

    def rating(self, aspect: str = "overall") -> float:
        return fmean(self.ratings(aspect))

    def system(self, aspect: str) -> float | None:
        return system_figures(self.stimulus.content)[aspect]

    @property
    def total(self) -> float:
        return self.stimulus.content["total"]

    @property
    def error(self) -> float:
        return abs(self.total - self.rating())


def rated_pairs(ratings: Sequence[Step]) -> list[Rated]:
    groups = grouped(ratings, lambda step: step.stimulus).items()
    pairs = [Rated(stimulus, steps) for stimulus, steps in groups if stimulus]
    return sorted(pairs, key=lambda pair: pair.stimulus.pk)
