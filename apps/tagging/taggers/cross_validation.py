"""Scoring a tagger on tracks that it did not learn from.

A tag is true from the share at which taggers agree. Each word is scored once, on the held-out
predictions of all folds together, and only if it has both a true and a false example.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GroupKFold

from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.agreement import MIN_PERCENT, Flags
from apps.tagging.taggers.base import Floats, Labels, Tagger

FOLDS = 5
MAX_TRACKS_LEFT_OUT_SINGLY = 15


@dataclass(frozen=True)
class Folds:
    numbers: NDArray[np.intp]  # The fold in which each track is held out.
    method: str


@dataclass(frozen=True)
class Score:
    roc_auc: float
    average_precision: float
    positives: int
    tracks: int


def split(artists: Sequence[str]) -> Folds:
    """Hold out each artist's tracks together, so that knowing a voice earns nothing."""
    names, groups = np.unique(np.array(artists, object), return_inverse=True)
    unit = "artist"
    if len(names) in {1, len(artists)}:
        unit, groups = "track", np.arange(len(artists))
    count = len(set(groups))
    if len(artists) <= MAX_TRACKS_LEFT_OUT_SINGLY or count <= FOLDS:
        return Folds(groups, f"leaving out one {unit} at a time")
    numbers = np.empty_like(groups)
    for number, (_, held_out) in enumerate(GroupKFold(FOLDS).split(groups, groups=groups)):
        numbers[held_out] = number
    return Folds(numbers, f"{FOLDS} folds by {unit}")


def predict_held_out(
    tagger: Tagger,
    vectors: Floats,
    labels: Labels,
    folds: NDArray[np.intp],
    progress: Progress,
    stage: str = "Cross-validating",
) -> Floats:
    """Return (track, word) probabilities, with NaN where a fold's model could not say."""
    probabilities = np.full(labels.shares.shape, np.nan, np.float32)
    column_of = {word: column for column, word in enumerate(labels.words)}
    labelled = labels.weights.any(axis=1)
    if not labelled.any():
        return probabilities
    for fold in progress.over(stage, np.unique(folds)):
        train, test = labelled & (folds != fold), folds == fold
        with suppress(ExpectedError):  # Too few labels were left.
            model = tagger.fit(
                vectors[train], Labels(labels.words, labels.shares[train], labels.weights[train])
            )
            columns = [column_of[word] for word in model.words]
            probabilities[np.ix_(test, columns)] = model.predict(vectors[test])
    return probabilities


def is_true(labels: Labels) -> Flags:
    return labels.shares >= np.float32(MIN_PERCENT / 100)


def score(probabilities: Floats, labels: Labels) -> dict[str, Score]:
    scored = (labels.weights > 0) & ~np.isnan(probabilities)
    scores = {}
    for word, rows, truths, guesses in zip(
        labels.words, scored.T, is_true(labels).T, probabilities.T, strict=True
    ):
        truths, guesses = truths[rows], guesses[rows]
        if 0 < truths.sum() < len(truths):
            scores[word] = Score(
                roc_auc=float(roc_auc_score(truths, guesses)),
                average_precision=float(average_precision_score(truths, guesses)),
                positives=int(truths.sum()),
                tracks=len(truths),
            )
    return scores


def macro_roc_auc(scores: Mapping[str, Score], words: Iterable[str] | None = None) -> float:
    """Average over these words, or over all. There must be at least one."""
    return fmean(scores[word].roc_auc for word in words or scores)
