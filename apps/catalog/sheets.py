"""Reading CSV as people save it, and writing it so that spreadsheets keep text as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet

from apps.catalog.names import fold
from apps.jobs.errors import ExpectedError

MAX_BYTES = 200 * 2**20
MAX_ROWS = 2_000_000
MAX_ROWS_ABOVE_HEADER = 30
MAX_PROBLEMS_SHOWN = 20

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

# Each column's own name, and the other headers that mean it. An earlier one is preferred.
Columns = Mapping[str, Sequence[str]]


class CellError(ValueError):
    """Something is wrong in one row. `Problems` adds the file and the row."""


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: dict[str, str]  # The filled cells, by column.


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: list[str]
    rows: list[Row]
    ignored: list[str]  # Headers that mean nothing here.


class Problems:
    """Gathers every row's faults, so that the user can mend them all in one go."""

    def __init__(self, sheet_name: str) -> None:
        self.sheet_name = sheet_name
        self.messages: list[str] = []

    def add(self, row_number: int, cause: object) -> None:
        self.messages.append(f"{self.sheet_name}, row {row_number}: {cause}")

    @contextmanager
    def at(self, row_number: int) -> Iterator[None]:
        try:
            yield
        except CellError as error:
            self.add(row_number, error)

    def raise_any(self) -> None:
        if self.messages:
            lines = self.messages[:MAX_PROBLEMS_SHOWN]
            if more := len(self.messages) - len(lines):
                lines.append(f"…and {more:,} more.")
            raise ExpectedError("\n".join(lines))


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ExpectedError(f"{path}: {error.strerror}.") from error


def parse_sheet(
    name: str,
    data: bytes,
    columns: Columns,
    required: Sequence[Sequence[str]],
    *,
    keep_others: bool = False,
) -> Sheet:
    """Read a CSV file with any usual encoding and separator, below any title rows.

    The header has at least one column of each group in `required`. With `keep_others`, the other
    columns are kept under their own headers.
    """
    text = _decode(name, data)
    separator, header_number, header = _find_header(name, text, columns, required)
    positions = _positions(header, columns)
    others = {title: i for i, title in enumerate(header) if title and i not in positions.values()}
    if keep_others:
        positions, others = positions | others, {}

    problems = Problems(name)
    keys = [_key(title) for title in header]
    for position in positions.values():
        if keys.count(keys[position]) > 1:
            problems.add(header_number, f"there are two columns named “{header[position]}”.")

    rows: list[Row] = []
    number = 0
    try:
        for number, record in enumerate(_records(text, separator), start=1):
            if number <= header_number or record == header or _is_filler(record):
                continue
            if len(record) == 1 and len(header) > 2:
                problems.add(
                    number,
                    f"“{record[0][:40]}” stands alone, like a note. "
                    f"Remove it, or end it with “{separator}” if it is data.",
                )
            if any(record[len(header) :]):
                problems.add(
                    number,
                    f"it has more cells than the header's {len(header)}. "
                    f"Put quotes round any text that holds “{separator}”.",
                )
            if len(rows) == MAX_ROWS:
                raise ExpectedError(f"{name}: a sheet may have at most {MAX_ROWS:,} rows.")
            width = len(record)
            cells = {
                c: _unescape(record[i]) for c, i in positions.items() if i < width and record[i]
            }
            rows.append(Row(number, cells))
    except csv.Error as error:
        problems.add(number + 1, f"a quotation mark is out of place or never closed ({error}).")
    problems.raise_any()
    return Sheet(name, list(positions), rows, list(others))


def split_list(cell: str, separators: str = ";") -> list[str]:
    """Return the distinct items of a cell such as "Calm; Sad"."""
    items = (item.strip() for item in re.split(f"[{re.escape(separators)}]", cell))
    return list(dict.fromkeys(filter(None, items)))


def escape(value: object) -> object:
    """Guard text that a spreadsheet would run as a formula. Reading a sheet undoes this."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unescape(cell: str) -> str:
    return cell[1:] if cell[0] == "'" and _FORMULA.match(cell) else cell


def _is_filler(record: Sequence[str]) -> bool:
    """An empty row, or a ruled line."""
    return not "".join(record).strip("`-=_ ")


def _decode(name: str, data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise ExpectedError(f"{name}: a sheet may be at most {MAX_BYTES // 2**20} MB.")
    try:
        text = data.decode(chardet.detect(data, max_bytes=MAX_BYTES)["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise ExpectedError(f"{name}: this is not CSV text. Save it as CSV in UTF-8.") from error
    return _CONTROL.sub("", text)


def _records(text: str, separator: str, *, strict: bool = True) -> Iterable[list[str]]:
    # Spaces after a closing quotation mark are harmless, but strict reading would refuse them.
    text = re.sub(rf'("(?<!"")(?:"")*) +(?=[{re.escape(separator)}\r\n]|$)', r"\1", text)
    lines = io.StringIO(text, newline="")
    for record in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
        yield [cell.strip() for cell in record]


def _find_header(
    name: str, text: str, columns: Columns, required: Sequence[Sequence[str]]
) -> tuple[str, int, list[str]]:
    """Return the separator, row number and cells of the row that names the most known columns."""
    candidates = [
        (len(found), separator, number, record)
        for separator in ",;\t|"
        for number, record in enumerate(
            islice(_records(text[:100_000], separator, strict=False), MAX_ROWS_ABOVE_HEADER), 1
        )
        if (found := _positions(record, columns).keys())
        and all(found & set(group) for group in required)
    ]
    if not candidates:
        wanted = " and ".join(" or ".join(f"“{c}”" for c in group) for group in required)
        raise ExpectedError(f"{name}: no header row names the column {wanted}.")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _positions(header: Sequence[str], columns: Columns) -> dict[str, int]:
    keys = [_key(title) for title in header]
    positions = {}
    for column, others in columns.items():
        if key := next((k for k in map(_key, [column, *others]) if k in keys), None):
            positions[column] = keys.index(key)
    return positions


def _key(title: str) -> str:
    return fold(title).replace(" ", "")
