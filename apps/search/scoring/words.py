"""The similarity of two tracks' words (Olivier, Waselewsky and Pinkwart, section 2.2).

In one category, where f and g are a word's relative frequencies for the two tracks:

    similarity = sum over the shared words of  min(f, g) / max(f, g) * (f + g) / 2

The total is the weighted mean over the categories in which both tracks have words. With no such
category, or none that has weight, the words say nothing about the pair.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import fsum

import numpy as np

from apps.core.arrays import Arrays
from apps.search.scoring.postings import Postings, Rows, Scores
from apps.search.scoring.weights import Weights

Term = tuple[str, str]  # A category and a word.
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

    def __init__(self, arrays: Arrays, categories: Sequence[str]) -> None:
        self.ids = arrays["ids"]  # Of the track in each row.
        self._frequencies = Postings(arrays)
        self._totals = dict(zip(categories, arrays["totals"], strict=True))

    @staticmethod
    def pack(tracks: Iterable[tuple[int, Description]], categories: Sequence[str]) -> Arrays:
        """Lay out the ids and the descriptions of distinct tracks."""
        ids, totals = array("q"), array("i")

        def frequencies() -> Iterator[tuple[str, int, float]]:
            for row, (track_id, description) in enumerate(tracks):
                ids.append(track_id)
                for category in categories:
                    counts = description.get(category, {})
                    totals.append(total := sum(counts.values()))
                    yield from ((f"{category} {w}", row, n / total) for w, n in counts.items())

        postings = Postings.pack(frequencies())
        by_category = np.asarray(totals).reshape(len(ids), len(categories)).T.copy()
        return {**postings, "ids": np.asarray(ids), "totals": by_category}

    def __getitem__(self, term: Term) -> tuple[Rows, Scores]:
        """Return the rows that have a word in a category, and its relative frequency in each."""
        return self._frequencies[" ".join(term)]

    def compare(self, description: Description, weights: Weights) -> tuple[Scores, Scores]:
        """Return each row's `weighted_mean`, or 0 where it has none, and `comparable_words`."""
        weighted, total_weight, comparable = np.zeros((3, len(self.ids)))
        # Sorted, because the order of a sum decides its last digit.
        for category, counts in sorted(description.items()):
            weight, total = weights[category], sum(counts.values())
            if not weight or not total:
                continue
            total_weight += weight * (self._totals[category] > 0)
            comparable += np.minimum(self._totals[category], total)
            for word, count in sorted(counts.items()):
                f = count / total
                rows, g = self[category, word]
                weighted[rows] += np.minimum(f, g) / np.maximum(f, g) * (f + g) * (weight / 2)
        return weighted / np.where(total_weight, total_weight, 1), comparable
