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
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import gen_batches

from apps.tagging.taggers.base import Floats

LANDMARKS = 1000
BATCH = 2000
# Similarity is exp(-distance / REACH).
REACH = 10.0
UNRELATED_SIMILARITY = 0.3  # Its mean over pairs of varied music.
# Keeps the system solvable when two landmarks are the same recording.
JITTER = 1e-6


def similarities(vectors: Floats, landmarks: Floats) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield batches of rows, each with its (track, landmark) similarities."""
    if len(vectors) and len(landmarks):
        for rows in gen_batches(len(vectors), BATCH):
            distances = euclidean_distances(vectors[rows].astype(float), landmarks.astype(float))
            distances /= -REACH
            yield rows, np.exp(distances, out=distances)


@dataclass(frozen=True)
class Solution:
    coefficients: np.ndarray
    held_out: np.ndarray  # For the first BATCH rows, what the other rows predict.

    @property
    def shift(self) -> float:
        """What it predicts for an average track, related to none of the rows."""
        return UNRELATED_SIMILARITY * self.coefficients.sum()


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

    def solve(self, column: int, penalty: float) -> Solution:
        targets, weights = self._targets[:, column], self._weights[:, column]
        gram = self._common_gram + self._gram(weights - self._common_weights)
        factor = cholesky(gram + penalty * self._regulariser, lower=True)
        coefficients = cho_solve((factor, True), self._moments[:, column])

        whitened = solve_triangular(factor, self._first_batch.T, lower=True)
        leverages = weights[:BATCH] * np.square(whitened).sum(axis=0)
        fitted = self._first_batch @ coefficients
        return Solution(coefficients, (fitted - leverages * targets[:BATCH]) / (1 - leverages))

    def _gram(self, weights: np.ndarray) -> np.ndarray:
        counted = np.flatnonzero(weights)
        gram = np.zeros_like(self._regulariser)
        for rows, batch in similarities(self._vectors[counted], self.landmarks):
            gram += (batch.T * weights[counted[rows]]) @ batch
        return gram
