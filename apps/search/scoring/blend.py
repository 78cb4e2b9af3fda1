"""One similarity from words and sound. The more words two tracks have, the more those count.

    share = min(comparable words / ENOUGH_WORDS, 1)
    total = share * words + (1 - share) * audio

Where either track has no vector the words stand alone, and that is the paper's measure.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from apps.search.scoring.audio import AudioIndex, Vector, audio_similarity
from apps.search.scoring.postings import Placement, Rows, Scores
from apps.search.scoring.weights import Weights
from apps.search.scoring.words import (
    Description,
    WordIndex,
    category_similarities,
    comparable_words,
    weighted_mean,
)

ENOUGH_WORDS = 10  # Chosen with `benchmarks.similarity_blend`.
TIED_DECIMALS = 12  # Equal totals that were summed from different terms differ beyond this.


@dataclass(frozen=True)
class Evidence:
    """What is known of one track."""

    words: Description
    vector: Vector | None = None


@dataclass(frozen=True)
class Similarity:
    """Every figure runs from 0 to 1. `words` and `audio` are None where they played no part."""

    categories: dict[str, float]  # Only those in which both tracks have words.
    words: float | None
    audio: float | None
    words_share: float

    @property
    def total(self) -> float:
        return self.words_share * (self.words or 0) + (1 - self.words_share) * (self.audio or 0)

    @property
    def basis(self) -> Literal["words", "audio", "both"]:
        if self.audio is None:
            return "words"
        return "audio" if self.words is None else "both"


def compare(one: Evidence, other: Evidence, weights: Weights) -> Similarity | None:
    """Return the similarity of a pair, or None if they have nothing to be compared by."""
    categories = category_similarities(one.words, other.words, weights)
    words = weighted_mean(categories, weights)
    share = comparable_words(one.words, other.words, weights) / ENOUGH_WORDS
    if one.vector is None or other.vector is None or share >= 1:
        return None if words is None else Similarity(categories, words, None, 1)
    return Similarity(categories, words, audio_similarity(one.vector, other.vector), share)


def totals(
    one: Evidence,
    words: tuple[WordIndex, Placement],
    audio: tuple[AudioIndex, Placement] | None,
    weights: Weights,
) -> Scores:
    """Return the total that `compare` gives for every row, or 0 where it gives none."""
    word_index, described = words
    by_words, comparable = map(described.spread, word_index.compare(one.words, weights))
    # The index may not have taken up the first vectors yet, or those of a new extractor.
    if audio is None or one.vector is None or len(one.vector) != audio[0].width:
        return by_words
    audio_index, heard = audio
    share = np.where(heard.spread(1), np.minimum(comparable / ENOUGH_WORDS, 1), 1)
    return share * by_words + (1 - share) * heard.spread(audio_index.compare(one.vector))


def best_rows(scores: Scores, limit: int) -> Rows:
    """Return the highest rows that score above zero. Of tied rows, the earlier comes first."""
    scores = scores.round(TIED_DECIMALS)
    rows = np.flatnonzero(scores > 0)
    if len(rows) > limit:
        rows = rows[scores[rows] >= np.partition(scores[rows], -limit)[-limit]]
    return rows[np.argsort(-scores[rows], kind="stable")[:limit]]
