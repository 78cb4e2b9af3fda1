"""Correcting the prior by people's labels: a ridge regression on its errors, for each word."""

import numpy as np
from numpy.typing import NDArray

from apps.tagging.places.prior import Floats

PENALTY = 4.0  # In taggers: labels of this weight move an identical place half way to them.
ERAS = np.array([0, 1100, 1400, 1600, 1750, 1850, 1920, 2000])


def features(meaning: Floats, likeness: Floats, years: Floats) -> Floats:
    """Join what a place's texts mean, what it is like, and its era, at about unit length.

    There is no constant among them, so a label says nothing of a place with nothing in common.
    """
    position = np.interp(years, ERAS, range(len(ERAS)))
    era = np.nan_to_num(1 - np.abs(position[:, None] - np.arange(len(ERAS)))).clip(min=0)
    return np.hstack([0.7 * _unit(meaning), 0.65 * _unit(likeness), 0.3 * era])


def corrected(
    prior: Floats, features: Floats, shares: NDArray[np.float32], weights: NDArray[np.float32]
) -> Floats:
    """Return the prior plus its predicted error, from 0 to 1. All but features are (place, word).

    A word's coefficients b minimise sum(weight * (share - prior - features @ b)^2) + PENALTY |b|^2.
    """
    result = prior.copy()
    # Words that were put to the same people about the same places share one fit.
    groups: dict[bytes, list[int]] = {}
    for word in np.flatnonzero(weights.any(axis=0)):
        groups.setdefault(weights[:, word].tobytes(), []).append(word)
    for words in groups.values():
        from sklearn.linear_model import ridge_regression  # Slow to import, and needs labels.

        rows = np.flatnonzero(weights[:, words[0]])
        errors = (shares[rows] - prior[rows])[:, words]
        fit = ridge_regression(
            features[rows], errors, PENALTY, sample_weight=weights[rows, words[0]]
        )
        result[:, words] += features @ fit.reshape(len(words), -1).T
    return result.clip(0, 1)


def _unit(rows: Floats) -> Floats:
    """Scale to unit length, but leave a row that says next to nothing short."""
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=0.2)
