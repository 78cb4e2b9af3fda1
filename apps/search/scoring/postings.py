"""An inverted index, in arrays."""

import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from apps.core.arrays import Arrays, Texts

Rows = NDArray[np.integer]
Scores = NDArray[np.float64]


class Postings:
    """For each text, the rows that have it, and its value in each."""

    def __init__(self, arrays: Arrays) -> None:
        self._texts = Texts(arrays)
        self._bounds, self._rows, self._values = arrays["bounds"], arrays["rows"], arrays["values"]

    @staticmethod
    def pack(entries: Iterable[tuple[str, int, float]]) -> Arrays:
        """Lay out (text, row, value) by text, so that texts that begin alike adjoin."""
        number_of: dict[str, int] = {}
        numbers, rows, values = array("i"), array("i"), array("d")
        for text, row, value in entries:
            numbers.append(number_of.setdefault(text, len(number_of)))
            rows.append(row)
            values.append(value)
        texts = sorted(number_of)
        ranks = np.argsort([number_of[text] for text in texts]).astype(np.int32)[numbers]
        order = np.argsort(ranks, kind="stable")
        return {
            **Texts.pack(texts),
            "bounds": np.append(0, np.bincount(ranks, minlength=len(texts)).cumsum()),
            "rows": np.asarray(rows)[order],
            "values": np.asarray(values)[order],
        }

    def __getitem__(self, text: str) -> tuple[Rows, Scores]:
        return self._between(text, text)

    def beginning_with(self, text: str) -> tuple[Rows, Scores]:
        return self._between(text, text + chr(sys.maxunicode))

    def _between(self, first: str, last: str) -> tuple[Rows, Scores]:
        start = self._bounds[bisect_left(self._texts, first)]
        stop = self._bounds[bisect_right(self._texts, last)]
        return self._rows[start:stop], self._values[start:stop]


class Placement:
    """Where some tracks lie among `size` rows. One that is not among them has the row `size`."""

    def __init__(self, rows: Rows, size: int) -> None:
        self.rows, self.size = rows, size

    def spread(self, values: Scores | float) -> Scores:
        """Return a value for each row: that of its track, or 0."""
        spread = np.zeros(self.size + 1)
        spread[self.rows] = values
        return spread[:-1]
