"""Finding tracks by the beginnings of the words in their titles and in other names."""

import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from unicodedata import east_asian_width

import numpy as np

from apps.core.names import fold
from apps.search.scoring.postings import Scores

# A word also scores its share of the name, up to 1, so "Air" comes before "Air on the G String".
WHOLE_WORD, BEGINNING = 3, 1


class NameIndex:
    def __init__(self, titles: Sequence[str], names: Iterable[tuple[int, str]]) -> None:
        """`names` pairs rows with whatever else they are found by, such as their musicians."""
        self.size = len(titles)
        folded = [fold(title) for title in titles]
        self.alphabetical = np.array(sorted(range(self.size), key=folded.__getitem__), np.intp)

        fold_once = cache(fold)
        rows, shares = defaultdict(list), defaultdict(list)
        for row, name in chain(enumerate(folded), ((r, fold_once(n)) for r, n in names)):
            words = name.split()
            for entry in _entries(words):
                rows[entry].append(row)
                shares[entry].append(1 / len(words))

        # In this order, the entries that begin alike lie together.
        self._entries = sorted(rows)
        self._starts = [0, *accumulate(len(rows[entry]) for entry in self._entries)]
        self._rows = np.fromiter(chain.from_iterable(map(rows.__getitem__, self._entries)), np.intp)
        self._shares = np.fromiter(chain.from_iterable(map(shares.__getitem__, self._entries)), "d")

    def scores(self, word: str) -> Scores:
        """Return how well each row's names fit one folded word, or 0 where they do not."""
        scores = np.zeros(self.size)
        start = self._starts[bisect_left(self._entries, word)]
        for last, points in [(word, WHOLE_WORD), (word + chr(sys.maxunicode), BEGINNING)]:
            found = slice(start, self._starts[bisect_right(self._entries, last)])
            np.maximum.at(scores, self._rows[found], points + self._shares[found])
        return scores


def _entries(words: list[str]) -> Iterator[str]:
    yield from words
    if len(words) > 1 and max(map(len, words)) <= 2:  # "R.E.M." and "AC/DC" are typed as one word.
        yield "".join(words)
    for word in words:
        if not word.isascii():  # Chinese and Japanese have no spaces: a word may begin anywhere.
            yield from (word[i:] for i in range(1, len(word)) if east_asian_width(word[i]) == "W")
