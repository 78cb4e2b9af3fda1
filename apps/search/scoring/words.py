"""The similarity of two tracks' words (Olivier, Waselewsky and Pinkwart, section 2.2).

In one category, where f and g are a word's relative frequencies for the two tracks:

    similarity = sum over the shared words of  min(f, g) / max(f, g) * (f + g) / 2

The total is the weighted mean over the categories in which both tracks have words. With no such
category, or none that has weight, the words say nothing about the pair.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import fsum

import numpy as np

from apps.search.scoring.postings import Postings, Rows, Scores, Term
from apps.search.scoring.weights import Weights

Counts = Mapping[str, int]  # How often each word was given: at least once.
Description = Mapping[str, Counts]  # By category.


def category_similarity(one: Counts, other: Counts) -> float:
    one_total, other_total = sum(one.values()), sum(other.values())
    shared = [(one[word] / one_total, other[word] / other_total) for word in one if word in other]
    return fsum(min(f, g) / max(f, g) * (f + g) / 2 for f, g in shared)


def category_similarities(
    one: Description, other: Description, categories: Iterable[str]
) -> dict[str, float]:
    """Return the similarity in each of the categories in which both have words."""
    return {
        category: category_similarity(one[category], other[category])
        for category in categories
        if one.get(category) and other.get(category)
    }


def weighted_mean(similarities: Mapping[str, float], weights: Weights) -> float | None:
    total_weight = fsum(weights[category] for category in similarities)
    weighted = fsum(weights[category] * value for category, value in similarities.items())
    return weighted / total_weight if total_weight else None


def comparable_words(one: Description, other: Description, weights: Weights) -> int:
    """Return how many words a comparison rests on: the smaller count in each weighted category."""
    return sum(
        min(sum(counts.values()), sum(other.get(category, {}).values()))
        for category, counts in one.items()
        if weights[category]
    )


class WordIndex:
    """Compares one description with every track's, visiting only the words that they share."""

    def __init__(self, size: int, categories: Sequence[str]) -> None:
        self.size = size
        self._frequencies = Postings(size)
        self._totals = {category: np.zeros(size, np.int32) for category in categories}

    def __getitem__(self, term: Term) -> tuple[Rows, Scores]:
        """Return the rows that have a word in a category, and its relative frequency in each."""
        return self._frequencies[term]

    def describe(self, rows: Iterable[tuple[int, Description]]) -> None:
        """Replace the descriptions of these distinct rows."""
        self._frequencies.replace((row, self._take(row, words)) for row, words in rows)

    def compare(self, description: Description, weights: Weights) -> tuple[Scores, Scores]:
        """Return each row's `weighted_mean`, or 0 where it has none, and `comparable_words`."""
        weighted, total_weight, comparable = np.zeros((3, self.size))
        # Sorted, because the order of a sum decides its last digit.
        for category, counts in sorted(description.items()):
            weight, total = weights[category], sum(counts.values())
            if not weight or not total:
                continue
            total_weight += weight * (self._totals[category] > 0)
            comparable += np.minimum(self._totals[category], total)
            for word, count in sorted(counts.items()):
                f = count / total
                rows, g = self._frequencies[category, word]
                weighted[rows] += np.minimum(f, g) / np.maximum(f, g) * (f + g) * (weight / 2)
        return weighted / np.where(total_weight, total_weight, 1), comparable

    def _take(self, row: int, description: Description) -> dict[Term, float]:
        """Note the row's totals, and return its words' relative frequencies."""
        frequencies = {}
        for category, totals in self._totals.items():
            counts = description.get(category, {})
            totals[row] = total = sum(counts.values())
            for word, count in counts.items():
                frequencies[category, word] = count / total
        return frequencies
