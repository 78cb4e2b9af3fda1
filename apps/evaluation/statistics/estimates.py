"""Figures with 95% confidence intervals. Too little data gives None, never a made-up number."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

ALPHA = 0.05
FEWEST_FOR_INTERVAL = 3
FEWEST_FOR_CORRELATION = 5


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None
    high: float | None = None


def proportion(successes: float, trials: float) -> Estimate | None:
    """Return a share with Wilson's interval, which takes the trials to be independent."""
    if not trials:
        return None
    low, high = proportion_confint(successes, trials, ALPHA, method="wilson")
    return Estimate(successes / trials, float(low), float(high))


def ratio_and_error(totals: ArrayLike, sizes: ArrayLike) -> tuple[float, float]:
    """Return sum(totals) / sum(sizes) over two or more people, and its cluster-robust error."""
    totals, sizes = np.asarray(totals, float), np.asarray(sizes, float)
    ratio, people = totals.sum() / sizes.sum(), len(sizes)
    squares = np.square((totals - ratio * sizes).round(12)).sum()
    return float(ratio), sqrt(squares * people / (people - 1)) / float(sizes.sum())


def clustered_mean(
    totals: Sequence[float], sizes: Sequence[float], *, least: float = -inf, most: float = inf
) -> Estimate | None:
    """Return the mean answer, from each person's total and number of answers.

    The interval is Student's, cut off at the least and the most that an answer can be.
    """
    if not sum(sizes):
        return None
    if len(sizes) < FEWEST_FOR_INTERVAL:
        return Estimate(sum(totals) / sum(sizes))
    value, error = ratio_and_error(totals, sizes)
    margin = _t(len(sizes)) * error
    # That a few people agree exactly does not show that everyone would.
    if not margin:
        return Estimate(value)
    return Estimate(value, max(value - margin, least), min(value + margin, most))


def mean(values: Sequence[float], *, least: float = -inf, most: float = inf) -> Estimate | None:
    return clustered_mean(values, [1] * len(values), least=least, most=most)


def clustered_proportion(successes: Sequence[float], trials: Sequence[int]) -> Estimate | None:
    """Return a share from each person's counts, with Wilson's interval on the effective size.

    The effective size is the number of independent trials that would be as precise, reduced for
    how few people it was estimated from (Korn and Graubard, 1998).
    """
    if not (size := sum(trials)):
        return None
    if len(trials) < FEWEST_FOR_INTERVAL:
        return Estimate(sum(successes) / size)
    share, error = ratio_and_error(successes, trials)
    effective = min(share * (1 - share) / error**2, size) if error else len(trials)
    effective *= min((_t(size) / _t(len(trials))) ** 2, 1)
    low, high = proportion_confint(share * effective, effective, ALPHA, method="wilson")
    return Estimate(share, float(low), float(high))


def correlation(one: Sequence[float], other: Sequence[float]) -> tuple[Estimate, float] | None:
    """Return Pearson's r with Fisher's interval, and its p-value."""
    if len(one) < FEWEST_FOR_CORRELATION or min(np.ptp(one), np.ptp(other)) < 1e-9:
        return None
    result = stats.pearsonr(one, other)
    low, high = result.confidence_interval(1 - ALPHA)
    return Estimate(float(result.statistic), float(low), float(high)), float(result.pvalue)


def _t(people: int) -> float:
    return float(stats.t.ppf(1 - ALPHA / 2, people - 1))
