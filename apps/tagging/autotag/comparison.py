"""Whether new labels made a tagger worse."""

import math
from dataclasses import dataclass, replace

import numpy as np

from apps.tagging.taggers.base import Floats, Labels
from apps.tagging.taggers.cross_validation import is_true, macro_roc_auc, score

# With less to go on than this, a difference in ROC-AUC is chance.
MIN_TRACKS = 30
MIN_EXAMPLES = 5
# One word's ROC-AUC on n tracks has a standard error of about 0.6 / sqrt(n). A difference between
# two models on the same tracks, averaged over words, varies much less.
NOISE = 0.3
MIN_TOLERANCE = 0.01


@dataclass(frozen=True)
class Comparison:
    gain: float  # In macro ROC-AUC.
    tolerance: float

    @property
    def is_worse(self) -> bool:
        return self.gain < -self.tolerance

    @property
    def is_better(self) -> bool:
        return self.gain > self.tolerance


def compare(new: Floats, new_labels: Labels, old: Floats, old_labels: Labels) -> Comparison | None:
    """Compare held-out predictions for the same tracks, words and folds, if the labels can tell.

    A label that changed sides is left out, because each model would win by its own version of it.
    So is a word that only one of the models knows.
    """
    disputed = (old_labels.weights > 0) & (is_true(old_labels) != is_true(new_labels))
    weights = np.where(disputed | np.isnan(new) | np.isnan(old), 0, new_labels.weights)
    overall = _on(replace(new_labels, weights=weights), new, old)
    # Bad labels on new tracks blur the overall figure, but their harm shows on the earlier ones.
    earlier = _on(replace(new_labels, weights=weights * (old_labels.weights > 0)), new, old)
    if earlier and earlier.is_worse and not (overall and overall.is_better):
        return earlier
    return overall


def _on(labels: Labels, new: Floats, old: Floats) -> Comparison | None:
    new_scores, old_scores = score(new, labels), score(old, labels)
    words = [
        word
        for word, result in new_scores.items()
        if result.tracks >= MIN_TRACKS
        and MIN_EXAMPLES <= result.positives <= result.tracks - MIN_EXAMPLES
    ]
    if not words:
        return None
    tracks = np.mean([new_scores[word].tracks for word in words])
    return Comparison(
        gain=macro_roc_auc(new_scores, words) - macro_roc_auc(old_scores, words),
        tolerance=max(NOISE / math.sqrt(tracks), MIN_TOLERANCE),
    )
