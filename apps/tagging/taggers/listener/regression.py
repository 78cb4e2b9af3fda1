"""Weighted kernel ridge regression through a bounded set of landmarks.

With K the (track, landmark) similarities, W the weights and r the targets, the coefficients solve

    (K' W K + penalty * K_landmarks) c = K' W r

While every track is a landmark this is exact kernel ridge regression. Beyond that, memory depends
on the number of landmarks alone, since K is only ever made a batch at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import gen_batches

from apps.tagging.taggers.base import Floats

LANDMARKS = 1000
BATCH = 2000
# Two unrelated tracks are about 0.15 alike, so a correction mostly moves those that sound like it.
GAMMA = 0.015
# Keeps the system solvable when two landmarks are the same recording.
JITTER = 1e-6

# Penalties to choose from, and how far their logarithm is believed to stray from the usual one's.
USUAL_PENALTY = 1.0
PENALTIES = USUAL_PENALTY * 2.0 ** np.arange(-3, 3)
PENALTY_SPREAD = 0.5


def similarities(vectors: Floats, landmarks: Floats) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield batches of rows, each with its (track, landmark) similarities."""
    if len(vectors) and len(landmarks):
        for rows in gen_batches(len(vectors), BATCH):
            yield rows, rbf_kernel(vectors[rows].astype(float), landmarks.astype(float), GAMMA)


@dataclass(frozen=True)
class Solution:
    coefficients: np.ndarray
    held_out: np.ndarray  # For the first BATCH rows, what the other rows predict.


class Regression:
    """Fits each column of (track, column) targets with its own weights.

    The first rows become the landmarks, so rows should come in no meaningful order.
    """

    def __init__(self, vectors: Floats, targets: np.ndarray, weights: np.ndarray) -> None:
        self.landmarks = vectors[:LANDMARKS]
        self._vectors, self._targets, self._weights = vectors, targets, weights
        size = len(self.landmarks)
        _, self._first_batch = next(similarities(vectors, self.landmarks))
        self._regulariser = self._first_batch[:size] + JITTER * np.eye(size)
        # Most columns weigh a track alike, so that part of K' W K is made once for them all.
        self._common_weights = np.quantile(weights, 0.5, axis=1, method="lower")
        self._common_gram = self._gram(self._common_weights)
        self._moments = np.zeros((size, targets.shape[1]))
        for rows, batch in similarities(vectors, self.landmarks):
            self._moments += batch.T @ (weights[rows] * targets[rows])

    def solve(self, column: int) -> Solution:
        """Fit one column, with the penalty that is most probable given its targets."""
        targets, weights = self._targets[:, column], self._weights[:, column]
        moments = self._moments[:, column]
        gram = self._common_gram + self._gram(weights - self._common_weights)

        def attempt(penalty: float) -> tuple[float, np.ndarray, np.ndarray]:
            factor = cholesky(gram + penalty * self._regulariser, lower=True, check_finite=False)
            coefficients = cho_solve((factor, True), moments, check_finite=False)
            misfit = max(weights @ targets**2 - moments @ coefficients, JITTER)
            # Twice the negative log posterior of the penalty, with the noise level profiled out.
            cost = (
                np.count_nonzero(weights) * np.log(misfit)
                + np.log(factor.diagonal() ** 2 / penalty).sum()
                + (np.log(penalty / USUAL_PENALTY) / PENALTY_SPREAD) ** 2
            )
            return cost, factor, coefficients

        _, factor, coefficients = min(map(attempt, PENALTIES), key=lambda result: result[0])
        whitened = solve_triangular(factor, self._first_batch.T, lower=True, check_finite=False)
        leverages = weights[:BATCH] * np.square(whitened).sum(axis=0)
        fitted = self._first_batch @ coefficients
        return Solution(coefficients, (fitted - leverages * targets[:BATCH]) / (1 - leverages))

    def _gram(self, weights: np.ndarray) -> np.ndarray:
        counted = np.flatnonzero(weights)
        gram = np.zeros_like(self._regulariser)
        for rows, batch in similarities(self._vectors[counted], self.landmarks):
            gram += (batch.T * weights[counted[rows]]) @ batch
        return gram
