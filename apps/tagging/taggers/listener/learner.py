"""Learning where the prior is wrong: a regression on its residuals, and then calibration."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from apps.tagging.taggers.base import Floats, Labels
from apps.tagging.taggers.listener.calibration import (
    AGREED_SHARE,
    DEFAULT_CURVE,
    THRESHOLD,
    fit_curve,
    probabilities,
    share_of_ticks,
    shifted_default,
)
from apps.tagging.taggers.listener.corrections import beliefs, nearby_shifts
from apps.tagging.taggers.listener.pooled_votes import chance_levels, with_related_words
from apps.tagging.taggers.listener.prior import RECIPES, prior_shares
from apps.tagging.taggers.listener.regression import Regression, Solution, similarities
from apps.tagging.taggers.listener_vector import NAMES

# With this many taggers, a share's sampling noise equals what no model can hear in the audio.
BREAK_EVEN_TAGGERS = 45
VARIANCE = 0.007  # The sampling noise of such a share, and as much again.
# Many taggers are seldom unanimous, so a curator's no and yes are read as about these shares.
NO_SHARE, YES_SHARE = 0.05, 0.6
PENALTY = 0.35
# With this many labels a word's penalty is still doubled: the first few say little against a prior.
CAUTIOUS_LABELS = 20


@dataclass(frozen=True)
class ListenerModel:
    words: Sequence[str]
    landmarks: Floats  # (landmark, feature)
    coefficients: np.ndarray  # (landmark, word)
    pulls: np.ndarray  # (landmark, word): what corrections do to the tracks nearest to them.
    curves: np.ndarray  # (word, 2)
    threshold: float = THRESHOLD

    def predict(self, vectors: Floats) -> Floats:
        vectors = vectors.reshape(len(vectors), len(NAMES))
        shares = prior_shares(vectors, self.words)
        for rows, batch in similarities(vectors, self.landmarks):
            shares[rows] += batch @ self.coefficients + nearby_shifts(batch, self.pulls)
        return probabilities(shares, self.curves).astype(np.float32)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "words": np.array(self.words, str),
            "landmarks": self.landmarks,
            "coefficients": self.coefficients,
            "pulls": self.pulls,
            "curves": self.curves,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        words, coefficients = arrays["words"].tolist(), arrays["coefficients"]
        pulls = arrays.get(
            "pulls", np.zeros_like(coefficients)
        )  # Files from before 0.3.0 have none.
        return cls(words, arrays["landmarks"], coefficients, pulls, arrays["curves"])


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
        nothing = np.empty((0, len(words)))
        return ListenerModel(words, landmarks, nothing, nothing, curves)

    cells = np.ix_(rows, columns)
    vectors, shares, taggers = vectors[rows], shares[cells], taggers[cells]
    prior = prior_shares(vectors, words)
    has_recipe = np.array([word in RECIPES for word in words])
    belief = np.where(has_recipe, beliefs(prior, shares, taggers), 1)
    residuals, weights = _tempered(shares, taggers) - prior, belief * _precisions(taggers)
    targets = residuals - chance_levels(residuals, weights * has_recipe, VARIANCE)
    targets = with_related_words(targets, weights, words, (belief * taggers).sum(axis=0))

    # Columns that weigh tracks alike share their work, so the usual belief goes in the penalty.
    usual = np.ma.median(np.ma.masked_where(weights == 0, belief), axis=0).filled(1)
    regression = Regression(vectors, targets, belief / usual * _precisions(taggers))
    coefficients = np.zeros((len(regression.landmarks), len(words)))
    for column in np.flatnonzero(weights.any(axis=0)).tolist():
        arrays = (array[:, column] for array in (prior, shares, taggers, belief))
        evidence = _Evidence(words[column], *arrays)
        solution = regression.solve(column, evidence.penalty() / usual[column])
        coefficients[:, column], curves[column] = solution.coefficients, evidence.curve(solution)
    pulls = ((1 - belief) * residuals)[: len(regression.landmarks)]
    return ListenerModel(words, regression.landmarks, coefficients, pulls, curves)


@dataclass(frozen=True)
class _Evidence:
    """All that is known of one word. Each array has a value for every labelled track."""

    word: str
    prior: np.ndarray
    shares: np.ndarray
    taggers: np.ndarray
    belief: np.ndarray

    def penalty(self) -> float:
        caution = CAUTIOUS_LABELS if self.word in RECIPES else 0
        return PENALTY * (1 + caution / self.belief[self.taggers > 0].sum())

    def curve(self, solution: Solution) -> np.ndarray:
        rows = slice(len(solution.held_out))
        expected, shares = self.prior[rows] + solution.held_out, self.shares[rows]
        fitted = np.array(fit_curve(expected, shares, self.taggers[rows], self.belief[rows]))
        if self.word in RECIPES:
            return fitted
        # With nothing but ticks, an added word goes to tracks as like the ticked ones as those are.
        ticked = expected[shares == 1]
        surplus = np.median(ticked) - AGREED_SHARE if ticked.size else 0
        excess = max(min(surplus, solution.shift), 0)
        doubt = share_of_ticks(self.shares, self.taggers) ** 2
        return (1 - doubt) * fitted + doubt * shifted_default(excess)


def _labelled_rows(vectors: Floats, shares: np.ndarray, taggers: np.ndarray) -> list[int]:
    """Shuffle them by their content, so that the order in which they came makes no difference."""

    def key(row: int) -> tuple[int, bytes]:
        return zlib.crc32(vectors[row].tobytes()), shares[row].tobytes() + taggers[row].tobytes()

    return sorted(np.flatnonzero(taggers.any(axis=1)).tolist(), key=key)


def _tempered(shares: np.ndarray, taggers: np.ndarray) -> np.ndarray:
    """Draw extreme shares in, the more so the more taggers they claim. A lone vote is kept."""
    tempered = shares.clip(NO_SHARE, YES_SHARE)
    return tempered + (shares - tempered) / np.maximum(taggers, 1)


def _precisions(taggers: np.ndarray) -> np.ndarray:
    """Return the inverse of each share's variance, which is 1 at BREAK_EVEN_TAGGERS."""
    return 2 * taggers.astype(float) / (taggers + BREAK_EVEN_TAGGERS)
