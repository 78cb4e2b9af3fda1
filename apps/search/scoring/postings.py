"""An inverted index in which a few tracks can be replaced without touching the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

Term = tuple[str, str]  # A category and a word.
Rows = NDArray[np.intp]
Scores = NDArray[np.float64]

NOWHERE = (np.empty(0, np.intp), np.empty(0))


class Postings:
    """For each term, the rows that have it, each once, and its value in each."""

    def __init__(self, size: int) -> None:
        # Terms are numbered so that every row need not hold its own copies of their text.
        self._numbers: dict[Term, int] = {}
        self._numbers_in_row: list[tuple[int, ...]] = [()] * size
        self._lists: dict[int | None, tuple[Rows, Scores]] = {}

    def __getitem__(self, term: Term) -> tuple[Rows, Scores]:
        return self._lists.get(self._numbers.get(term), NOWHERE)

    def replace(self, rows: Iterable[tuple[int, Mapping[Term, float]]]) -> None:
        """Give each of these distinct rows new terms, in place of those that it had."""
        is_replaced = np.zeros(len(self._numbers_in_row), bool)
        outdated: set[int] = set()
        new_rows, new_values = defaultdict(list), defaultdict(list)
        for row, terms in rows:
            is_replaced[row] = True
            outdated.update(self._numbers_in_row[row])
            numbers = tuple(self._numbers.setdefault(term, len(self._numbers)) for term in terms)
            self._numbers_in_row[row] = numbers
            for number, value in zip(numbers, terms.values(), strict=True):
                new_rows[number].append(row)
                new_values[number].append(value)

        for number in outdated | new_rows.keys():
            old_rows, old_values = self._lists.get(number, NOWHERE)
            kept = ~is_replaced[old_rows]
            self._lists[number] = (
                np.append(old_rows[kept], np.array(new_rows[number], np.intp)),
                np.append(old_values[kept], new_values[number]),
            )
