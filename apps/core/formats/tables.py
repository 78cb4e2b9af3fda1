"""What every format is read as, and how its faults are reported."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from apps.core.exceptions import ExpectedError
from apps.core.names import fold

MAX_PROBLEMS_SHOWN = 20
MAX_ROWS = 100_000  # An import holds each row, its item and its change in memory.


class CellError(ValueError):
    """Something is wrong in one row. `Problems` adds the file and the row."""


class RowsError(ExpectedError):
    """Its text has the first of a sheet's faults, and `messages` all of them."""

    def __init__(self, messages: list[str]) -> None:
        lines = messages[:MAX_PROBLEMS_SHOWN]
        if more := len(messages) - len(lines):
            lines.append(f"…and {more:,} more.")
        super().__init__("\n".join(lines))
        self.messages = messages


class TooManyRowsError(ExpectedError):
    def __init__(self, name: str, limit: int, unit: str = "row") -> None:
        super().__init__(f"{name}: a file may have at most {limit:,} {unit}s. Split it up.")


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: dict[str, str]  # The filled cells, by column.


class Problems:
    """Gathers every row's faults, so that the user can mend them all in one go."""

    def __init__(self, sheet_name: str, unit: str = "row") -> None:
        self.sheet_name, self.unit = sheet_name, unit
        self.messages: list[str] = []

    def add(self, row_number: int, cause: object) -> None:
        self.messages.append(f"{self.sheet_name}, {self.unit} {row_number}: {cause}")

    @contextmanager
    def at(self, row_number: int) -> Iterator[None]:
        try:
            yield
        except CellError as error:
            self.add(row_number, error)

    def raise_any(self) -> None:
        if self.messages:
            raise RowsError(self.messages)


class Table(Protocol):
    """A file's columns, before anything is known of their meaning."""

    unit: str  # What the file calls a row.
    header_row: int | None  # 0 if the header is missing, and None if the format has no such row.
    titles: list[str]
    notes: list[str]  # What else the file holds.

    def rows(self, positions: Mapping[str, int], problems: Problems) -> Iterator[Row]:
        """Yield each row's cells at these positions, under these names."""


def title_key(title: str) -> str:
    """The same for "Name_EN", "name en" and "nameEn"."""
    return fold(title).replace(" ", "")
