"""Finding tracks by the beginnings of the words in their titles and in other names."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from unicodedata import east_asian_width

import numpy as np

from apps.core.arrays import Arrays
from apps.core.names import fold
from apps.search.scoring.postings import Postings, Scores

# A word also scores its share of the name, up to 1, so "Air" comes before "Air on the G String".
WHOLE_WORD, BEGINNING = 3, 1


class NameIndex:
    def __init__(self, arrays: Arrays) -> None:
        self.alphabetical = arrays["alphabetical"]
        self._shares = Postings(arrays)

    @staticmethod
    def pack(titles: Sequence[str], names: Iterable[tuple[int, str]]) -> Arrays:
        """`names` pairs rows with whatever else they are found by, such as their musicians."""
        folded, fold_once = [fold(title) for title in titles], cache(fold)
        named = chain(enumerate(folded), ((row, fold_once(name)) for row, name in names))
        split = ((row, name.split()) for row, name in named)
        shares = ((entry, row, 1 / len(words)) for row, words in split for entry in _entries(words))
        alphabetical = np.array(sorted(range(len(folded)), key=folded.__getitem__), np.intp)
        return {"alphabetical": alphabetical, **Postings.pack(shares)}

    def scores(self, word: str) -> Scores:
        """Return how well each row's names fit one folded word, or 0 where they do not."""
        scores = np.zeros(len(self.alphabetical))
        for (rows, shares), points in [
            (self._shares[word], WHOLE_WORD),
            (self._shares.beginning_with(word), BEGINNING),
        ]:
            np.maximum.at(scores, rows, points + shares)
        return scores


def _entries(words: list[str]) -> Iterator[str]:
    yield from words
    if len(words) > 1 and max(map(len, words)) <= 2:  # "R.E.M." and "AC/DC" are typed as one word.
        yield "".join(words)
    for word in words:
        if not word.isascii():  # Chinese and Japanese have no spaces: a word may begin anywhere.
            yield from (word[i:] for i in range(1, len(word)) if east_asian_width(word[i]) == "W")
