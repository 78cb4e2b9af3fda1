"""Learning where the prior is wrong: a regression on its residuals, and then calibration."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from apps.tagging.taggers.base import Floats, Labels
from apps.tagging.taggers.listener.calibration import DEFAULT_CURVE, fit_curve, probabilities
from apps.tagging.taggers.listener.features import NAMES
from apps.tagging.taggers.listener.prior import RECIPES, prior_shares
from apps.tagging.taggers.listener.regression import Regression, similarities

THRESHOLD = 0.5
# With this many taggers, a share's sampling noise equals what no model can hear in the audio.
BREAK_EVEN_TAGGERS = 14
# Many taggers are seldom unanimous, so a curator's no and yes are read as these shares.
NO_SHARE, YES_SHARE = 0.05, 0.6
PENALTY = 0.5
# With this many labels a word's penalty is still doubled: the first few say little against a prior.
CAUTIOUS_LABELS = 10


@dataclass(frozen=True)
class ListenerModel:
    words: Sequence[str]
    landmarks: Floats  # (landmark, feature)
    coefficients: np.ndarray  # (landmark, word)
    curves: np.ndarray  # (word, 2)
    threshold: float = THRESHOLD

    def predict(self, vectors: Floats) -> Floats:
        vectors = vectors.reshape(len(vectors), len(NAMES))
        shares = prior_shares(vectors, self.words)
        for rows, batch in similarities(vectors, self.landmarks):
            shares[rows] += batch @ self.coefficients
        return probabilities(shares, self.curves).astype(np.float32)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "words": np.array(self.words, str),
            "landmarks": self.landmarks,
            "coefficients": self.coefficients,
            "curves": self.curves,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        words = arrays["words"].tolist()
        return cls(words, arrays["landmarks"], arrays["coefficients"], arrays["curves"])


def learn(vectors: Floats, labels: Labels) -> ListenerModel:
    """Return a model of each given word that has a recipe in the prior, or a label."""
    taggers = labels.weights.reshape(len(vectors), len(labels.words))
    shares = np.where(taggers > 0, labels.shares.reshape(taggers.shape), 0)
    columns = [i for i, word in enumerate(labels.words) if word in RECIPES or taggers[:, i].any()]
    words = [labels.words[column] for column in columns]
    rows = _labelled_rows(vectors, shares, taggers)
    curves = np.tile(DEFAULT_CURVE, (len(words), 1))
    if not rows:
        landmarks = np.empty((0, len(NAMES)), np.float32)
        return ListenerModel(words, landmarks, np.empty((0, len(words))), curves)

    cells = np.ix_(rows, columns)
    vectors, shares, taggers = vectors[rows], shares[cells], taggers[cells]
    prior = prior_shares(vectors, words)
    regression = Regression(vectors, _tempered(shares, taggers) - prior, _precisions(taggers))
    coefficients = np.zeros((len(regression.landmarks), len(words)))
    for column in np.flatnonzero(taggers.any(axis=0)).tolist():
        solution = regression.solve(column, _penalty(words[column], taggers[:, column]))
        coefficients[:, column] = solution.coefficients
        checked = (slice(len(solution.held_out)), column)
        expected = prior[checked] + solution.held_out
        curves[column] = fit_curve(expected, shares[checked], taggers[checked])
    return ListenerModel(words, regression.landmarks, coefficients, curves)


def _labelled_rows(vectors: Floats, shares: np.ndarray, taggers: np.ndarray) -> list[int]:
    """Shuffle them by their content, so that the order in which they came makes no difference."""

    def key(row: int) -> tuple[int, bytes]:
        return zlib.crc32(vectors[row].tobytes()), shares[row].tobytes() + taggers[row].tobytes()

    return sorted(np.flatnonzero(taggers.any(axis=1)).tolist(), key=key)


def _tempered(shares: np.ndarray, taggers: np.ndarray) -> np.ndarray:
    """Draw extreme shares in, the more so the more taggers they claim. A lone vote is kept."""
    tempered = shares.clip(NO_SHARE, YES_SHARE)
    return tempered + (shares - tempered) / np.maximum(taggers, 1)


def _penalty(word: str, taggers: np.ndarray) -> float:
    caution = CAUTIOUS_LABELS / np.count_nonzero(taggers) if word in RECIPES else 0
    return PENALTY * (1 + float(caution))


def _precisions(taggers: np.ndarray) -> np.ndarray:
    """Return the inverse of each share's variance, which is 1 at BREAK_EVEN_TAGGERS."""
    return 2 * taggers.astype(float) / (taggers + BREAK_EVEN_TAGGERS)
