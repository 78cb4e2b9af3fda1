"""The papers' z-test, and a test that takes a person, not an answer, as its unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log2
from typing import TypeVar

import numpy as np
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportions_ztest

from apps.evaluation.statistics.estimates import ALPHA, Estimate, clustered_mean, ratio_and_error

K = TypeVar("K")

POWER = 0.8
FEWEST_EXPECTED = 5  # In each cell of a z-test.
FEWEST_PEOPLE = 6  # With fewer, even full agreement has a p-value above 0.05.
MOST_PEOPLE_EXACTLY = 500
GRID_STEPS = 20_000
MOST_ANSWERS_WORTH_NAMING = 100_000


@dataclass(frozen=True)
class Differences:
    """For each person, the sum of their paired differences and how many those were."""

    totals: Sequence[float]
    sizes: Sequence[int]


@dataclass(frozen=True)
class Comparison:
    people: int
    difference: Estimate | None
    p: float | None = None  # After Holm's correction. None with too few people.
    answers_needed: int | None = None  # None if the difference is too small to find.

    @property
    def is_significant(self) -> bool:
        return self.p is not None and self.p < ALPHA


def z_test(one: tuple[int, int], other: tuple[int, int]) -> tuple[float, float] | None:
    """Return z and the two-sided p of the pooled test of two (successes, trials)."""
    successes, trials = zip(one, other, strict=True)
    pooled = sum(successes) / max(sum(trials), 1)
    if min(trials) * min(pooled, 1 - pooled) < FEWEST_EXPECTED:
        return None
    z, p = proportions_ztest(np.array(successes), np.array(trials))
    return float(z), float(p)


def sign_flip_p(totals: Sequence[float]) -> float:
    """Return the two-sided p of the permutation test that flips each person's sign.

    If two conditions are alike, a person's total difference is as likely to have either sign,
    however their answers depend on one another. So the test holds its level with any number of
    people. The distribution of the sum is worked out in full, not sampled. Putting the sizes on a
    grid keeps the test exact, since it does not look at the signs.
    """
    values = np.array(totals, float).round(9)
    values = values[values != 0]
    if len(values) > MOST_PEOPLE_EXACTLY:
        return float(2 * stats.norm.sf(abs(values.sum()) / np.linalg.norm(values)))
    if np.abs(values).sum() > GRID_STEPS or (values % 1).any():
        values *= GRID_STEPS / np.abs(values).sum()
    steps = values.round().astype(int)
    chances = np.zeros(np.abs(steps).sum() + 1)  # Of each sum of the positive ones.
    chances[0] = 1
    for step in np.abs(steps[steps != 0]):
        chances[step:] += chances[:-step]
        chances /= 2
    lesser = min(steps[steps > 0].sum(), -steps[steps < 0].sum())
    return min(2 * float(chances[: lesser + 1].sum()), 1)


def compare(family: Mapping[K, Differences]) -> dict[K, Comparison]:
    """Test whether each mean difference is zero, correcting for the number of tests."""
    raw = [sign_flip_p(differences.totals) for differences in family.values()]
    corrected = multipletests(raw, method="holm")[1].tolist() if raw else []
    comparisons = {}
    for (key, differences), p in zip(family.items(), corrected, strict=True):
        people = len(differences.sizes)
        estimate = clustered_mean(differences.totals, differences.sizes)
        if people < FEWEST_PEOPLE:
            comparisons[key] = Comparison(people, estimate)
        else:
            needed = 0 if p < ALPHA else answers_needed(differences, ALPHA / len(family))
            comparisons[key] = Comparison(people, estimate, p, needed)
    return comparisons


def answers_needed(differences: Differences, alpha: float) -> int | None:
    """Estimate the further answers, from new people, that would show the difference seen so far.

    With d the difference over its deviation between people, a power of 80% takes about
    ((z(alpha / 2) + z(power)) / d)² + z(alpha / 2)² / 2 people (Guenther, 1981).
    """
    people = len(differences.sizes)
    difference, error = ratio_and_error(differences.totals, differences.sizes)
    if abs(difference) < 1e-9:
        return None
    z_alpha, z_power = stats.norm.isf(alpha / 2), stats.norm.ppf(POWER)
    by_power = people * ((z_alpha + z_power) * error / difference) ** 2 + z_alpha**2 / 2
    fewest_that_could = floor(log2(2 / alpha)) + 1
    more_people = max(ceil(by_power), fewest_that_could, people + 1) - people
    answers = ceil(more_people * sum(differences.sizes) / people)
    return answers if answers <= MOST_ANSWERS_WORTH_NAMING else None
