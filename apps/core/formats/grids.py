"""Rows of cells under a header, as CSV files and worksheets hold them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Protocol

from apps.core.formats.tables import CellError, Problems, Row
from apps.core.names import some_of

MAX_ROWS_ABOVE_HEADER = 30
FAR_ROWS = 100  # A lone cell this far below the table is no row of it.
STRAYS_NAMED = 10

FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Grid(Protocol):
    """One way to read a file as rows: with one separator, or from one worksheet."""

    def top(self) -> Iterator[list[str]]:
        """Yield the first rows cheaply, overlooking faults."""

    def records(self) -> Iterator[list[str]]:
        """Yield every row. Raises CellError at one that cannot be told from the next."""

    def fault(self, record: list[str], width: int) -> str | None:
        """Say why this is no row of a table that is `width` cells wide."""

    def notes(self) -> list[str]:
        """Say what else the file holds."""


@dataclass
class GridTable:
    grid: Grid
    header_row: int | None
    titles: list[str]
    notes: list[str] = field(default_factory=list)
    unit: str = "row"

    def rows(self, positions: Mapping[str, int], problems: Problems) -> Iterator[Row]:
        number = previous = above = self.header_row or 0
        columns = {*positions.values(), *(i for i, title in enumerate(self.titles) if title)}
        end, strays = max(columns, default=0) + 1, []
        try:
            for number, record in islice(enumerate(self.grid.records(), start=1), above, None):
                if _is_filler(record) or record == self.titles:
                    continue
                width = len(record)
                is_far = number - previous > FAR_ROWS and len(columns) > 1
                if (is_far and sum(map(bool, record)) == 1) or not any(
                    record[i] for i in columns if i < width
                ):
                    strays.append(_address(number, record, 0))
                    continue
                previous = number
                if fault := self.grid.fault(record, len(self.titles)):
                    problems.add(number, fault)
                elif any(record[end:]):
                    strays.append(_address(number, record, end))
                cells = {
                    c: _unescape(record[i]) for c, i in positions.items() if i < width and record[i]
                }
                yield Row(number, cells)
        except CellError as error:
            problems.add(number + 1, error)
        if strays:
            named = some_of(strays, STRAYS_NAMED)
            self.notes.append(f"stray cells outside the table are passed over: {named}.")


def find_table(
    grids: Sequence[Grid], merit: Callable[[list[str]], int], header_row: int | None
) -> GridTable:
    """Take the row of most merit as the header, or else the first of the fullest rows.

    A given `header_row` overrules which row that is, but not which grid.
    """
    tops = [(grid, list(islice(grid.top(), MAX_ROWS_ABOVE_HEADER)) or [[]]) for grid in grids]

    def rank(record: list[str]) -> tuple[int, int]:
        return (points, 0) if (points := merit(record)) else (0, sum(map(bool, record)))

    grid, top = max(tops, key=lambda pair: (max(map(merit, pair[1])), _regularity(pair[1])))
    if header_row is None:
        header_row = top.index(max(top, key=rank)) + 1
    has_header = 0 < header_row <= len(top)
    titles = top[header_row - 1] if has_header else [""] * max(map(len, top))
    return GridTable(grid, header_row, titles, grid.notes())


def _regularity(records: Sequence[list[str]]) -> tuple[int, int]:
    """Return how many rows share a width, and that width. A wrong separator cuts raggedly."""
    widths = Counter(len(record) for record in records if sum(map(bool, record)) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _address(number: int, record: Sequence[str], start: int) -> str:
    """Name the first filled cell from `start` on, as a spreadsheet does: AC7."""
    column, letters = next(i for i in range(start, len(record)) if record[i]) + 1, ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{number}"


def _unescape(cell: str) -> str:
    return cell[1:] if cell[0] == "'" and FORMULA.match(cell) else cell


def _is_filler(record: Sequence[str]) -> bool:
    """An empty row, or a ruled line."""
    return not "".join(record).strip("`-=_ ")
