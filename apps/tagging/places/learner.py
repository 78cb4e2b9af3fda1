"""Correcting the prior by people's labels: a ridge regression on its errors, for each word."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from apps.tagging.places.prior import Floats, between, unit

# In taggers: labels of this weight move an identical place half way to them.
PENALTIES = 4.0 ** np.arange(1, 7)
NOISE = 1.5  # The variance of a label of weight 1, about what places like it would be given.
ERAS = [0, 1100, 1400, 1600, 1750, 1850, 1920, 2000]


def features(meaning: Floats, likeness: Floats, years: Floats) -> Floats:
    """Join what a place's texts mean, what it is like, and its era, at about unit length.

    There is no constant among them, so a label says nothing of a place with nothing in common.
    """
    return np.hstack([0.7 * meaning, 0.65 * unit(likeness), 0.3 * between(years, ERAS)])


def corrected(
    prior: Floats, features: Floats, shares: NDArray[np.float32], weights: NDArray[np.float32]
) -> Floats:
    """Return the prior plus its predicted error, from 0 to 1, as (place, word)."""
    result = prior.copy()
    # Words that were put to the same people about the same places share one decomposition.
    groups: dict[bytes, list[int]] = {}
    for word in np.flatnonzero(weights.any(axis=0)).tolist():
        groups.setdefault(weights[:, word].tobytes(), []).append(word)
    for words in groups.values():
        rows = np.flatnonzero(weights[:, words[0]])
        scale = np.sqrt(weights[rows, words[0], None], dtype=np.float64)
        errors = (shares[rows] - prior[rows])[:, words]
        result[:, words] += features @ _fit(scale * features[rows], scale * errors)
    return result.clip(0, 1)


def _fit(features: Floats, errors: Floats) -> Floats:
    """Return ridge coefficients as (feature, word), averaged over PENALTIES by their evidence.

    So labels that agree with each other are followed closely, while scattered ones leave the prior
    nearly alone. With l the eigenvalues of X'X and z the projections of X'y on its eigenvectors,
    twice the log marginal likelihood of penalty a is sum(z^2 / (l + a) / NOISE - log(1 + l / a)).
    """
    eigenvalues, eigenvectors = np.linalg.eigh(features.T @ features)
    projections = eigenvectors.T @ (features.T @ errors)
    inverses = 1 / (eigenvalues + PENALTIES[:, None])
    complexity = np.log1p(eigenvalues / PENALTIES[:, None]).sum(axis=1, keepdims=True)
    credence = softmax((inverses @ projections**2 / NOISE - complexity) / 2, axis=0)
    return eigenvectors @ (projections * (inverses.T @ credence))
