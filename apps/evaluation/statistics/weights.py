"""Fitting the categories' weights to people's ratings. Similarities run from 0 to 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from apps.evaluation.statistics.estimates import Estimate, mean
from apps.search.scoring.weights import Weights
from apps.search.scoring.words import weighted_mean

FEWEST_PAIRS = 10
FOLDS = 10
# Towards the weights in use. It settles the scale, and is too weak to hold out against the ratings.
PULL = 0.1
SMALLEST = 1e-4


@dataclass(frozen=True)
class RatedPair:
    categories: Mapping[str, float]  # Only those in which both tracks have words.
    rating: float


@dataclass(frozen=True)
class Fit:
    weights: dict[str, int]  # They add up to about 100.
    pairs: int
    error_before: Estimate | None
    error_after: Estimate | None  # On pairs that were held out.
    gain: Estimate | None

    @property
    def is_better(self) -> bool:
        return self.gain is not None and (self.gain.low or 0) > 0


def fit_and_validate(pairs: Sequence[RatedPair], current: Weights) -> Fit | None:
    """Return None without enough pairs that have two categories: one alone outweighs nothing."""
    pairs = [pair for pair in pairs if len(pair.categories) > 1]
    if len(pairs) < FEWEST_PAIRS:
        return None
    by_fold = [
        fit([pair for number, pair in enumerate(pairs) if number % FOLDS != fold], current)
        for fold in range(FOLDS)
    ]
    before = [_error(pair, current) for pair in pairs]
    after = [_error(pair, by_fold[number % FOLDS]) for number, pair in enumerate(pairs)]
    gains = np.subtract(before, after).tolist()
    return Fit(
        fit(pairs, current), len(pairs), mean(before, least=0), mean(after, least=0), mean(gains)
    )


def fit(pairs: Sequence[RatedPair], current: Weights) -> dict[str, int]:
    """Find, by least squares, the weights whose weighted means come nearest to the ratings.

    A category that no pair has keeps its share.
    """
    values = np.array([[pair.categories.get(name, 0) for name in current] for pair in pairs])
    known = np.array([[name in pair.categories for name in current] for pair in pairs])
    ratings = np.array([pair.rating for pair in pairs])
    start = np.array(list(current.values())) / sum(current.values())

    def residuals(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        misses = values @ weights / (known @ weights) - ratings
        return np.concatenate([misses, PULL * (weights - start)])

    # From halfway to even weights: at a weight of zero the search could not get going.
    found = least_squares(residuals, (start + 1 / len(start)) / 2, bounds=(SMALLEST, np.inf)).x
    rated = known.any(axis=0)
    found = np.where(rated, found / found[rated].sum() * (start[rated].sum() or 1), start)
    return dict(zip(current, (100 * found / found.sum()).round().astype(int).tolist(), strict=True))


def _error(pair: RatedPair, weights: Weights) -> float:
    return abs((weighted_mean(pair.categories, weights) or 0) - pair.rating)
