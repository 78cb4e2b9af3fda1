"""Reading sheets as people save them, and writing them so that spreadsheets keep text as text."""

import io
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePath
from typing import TypedDict

import chardet

from apps.core.exceptions import ExpectedError
from apps.core.formats import archives, workbooks
from apps.core.formats.delimited import SEPARATORS, DelimitedText
from apps.core.formats.grids import FORMULA, find_table
from apps.core.formats.tables import CellError as CellError
from apps.core.formats.tables import Problems, Row, Table, title_key
from apps.core.names import fold

MAX_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_ROWS = 2_000_000

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale"}

# Each column's own name, and the other headers that mean it. An earlier one is preferred.
Columns = Mapping[str, Sequence[str]]
# A sheet has at least one column of each group.
Required = Sequence[Sequence[str]]


class Layout(TypedDict):
    """How a curator says that a file is to be read. It is JSON, so that a job can take it."""

    header_row: int | None
    positions: dict[str, int] | None  # None leaves them to the header.


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: list[str]
    rows: list[Row]
    ignored: list[str]  # Headers that mean nothing here.
    unit: str = "row"  # Or what a map file calls its features.
    notes: Sequence[str] = ()

    @property
    def is_map(self) -> bool:
        return self.unit != "row"


class HeaderError(ExpectedError):
    """The file is readable, but lacks a column that is needed."""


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
    required: Required,
    *,
    keep_others: bool = False,
    layout: Layout | None = None,
    gathered: Problems | None = None,
) -> Sheet:
    """Read CSV, XLSX or a map file as rows of named cells.

    With `keep_others`, the columns that mean nothing here are kept under their own headers.
    Faulty rows are added to `gathered`, if it is given, for the caller to raise with its own.
    """
    table, positions = open_table(name, data, columns, required, layout)
    if missing := [group for group in required if not positions.keys() & group]:
        wanted = " and ".join(" or ".join(f"“{c}”" for c in group) for group in missing)
        if table.header_row is None:
            raise HeaderError(f"{name}: no {table.unit} has the property {wanted}.")
        raise HeaderError(f"{name}: no header row names the column {wanted}.")
    used = set(positions.values())
    others = {title: i for i, title in enumerate(table.titles) if title and i not in used}
    if keep_others:
        positions, others = positions | others, {}

    problems = gathered or Problems(name, table.unit)
    if not (layout and layout["positions"]):
        keys = [title_key(title) for title in table.titles]
        for title in (table.titles[i] for i in positions.values() if keys.count(keys[i]) > 1):
            problems.add(table.header_row or 0, f"there are two columns named “{title}”.")
    rows = list(islice(table.rows(positions, problems), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise ExpectedError(f"{name}: a sheet may have at most {MAX_ROWS:,} rows.")
    if not gathered:
        problems.raise_any()
    if table.header_row is not None and len(rows) > 1 and _is_total(rows[-1]):
        table.notes.append(f"row {rows.pop().number} is passed over, since it looks like a total.")
    return Sheet(name, list(positions), rows, list(others), table.unit, table.notes)


def open_table(
    name: str, data: bytes, columns: Columns, required: Required, layout: Layout | None = None
) -> tuple[Table, dict[str, int]]:
    """Return the file's table, and the position of each column that it has."""
    spellings = {c: [title_key(title) for title in (c, *others)] for c, others in columns.items()}

    def positions(titles: Sequence[str]) -> dict[str, int]:
        keys = [title_key(title) for title in titles]
        found = {c: [key for key in known if key in keys] for c, known in spellings.items()}
        return {column: keys.index(known[0]) for column, known in found.items() if known}

    def merit(titles: Sequence[str]) -> int:
        found = positions(titles).keys()
        return len(found) if all(found & group for group in required) else 0

    layout = layout or Layout(header_row=None, positions=None)
    table = _read_table(name, data, merit, layout["header_row"])
    return table, positions(table.titles) if layout["positions"] is None else layout["positions"]


def split_list(cell: str, separators: str = ";") -> list[str]:
    """Return the distinct items of a cell such as "Calm; Sad"."""
    items = (item.strip() for item in re.split(f"[{re.escape(separators)}]", cell))
    return list(dict.fromkeys(filter(None, items)))


def escape(value: object) -> object:
    """Guard text that a spreadsheet would run as a formula. Reading a sheet undoes this."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _is_total(row: Row) -> bool:
    words = [fold(cell) for cell in row.cells.values() if any(map(str.isalpha, cell))]
    return len(words) == 1 and words[0] in _TOTALS


def _read_table(
    name: str, data: bytes, merit: Callable[[list[str]], int], header_row: int | None
) -> Table:
    if len(data) > MAX_BYTES:
        raise ExpectedError(f"{name}: a sheet may be at most {MAX_BYTES // 2**20} MB.")
    suffix = PurePath(name).suffix.lower()
    if suffix in {".xls", ".ods", ".numbers"}:
        raise ExpectedError(f"{name}: this kind of workbook is not read. Save it as XLSX or CSV.")

    if suffix in {".xlsx", ".kmz"} or zipfile.is_zipfile(io.BytesIO(data)):
        with archives.open_archive(name, io.BytesIO(data), MAX_UNPACKED_BYTES) as archive:
            if "xl/workbook.xml" in archive.namelist():
                return find_table(workbooks.worksheets(name, archive), merit, header_row)
            return _read_kmz(name, archive)
    if suffix in {".geojson", ".json", ".gpx", ".kml", ".xml"}:
        from apps.core.formats import maps  # It loads GEOS, which other sheets need not wait for.

        if suffix.endswith("json"):
            return maps.read_geojson(name, _decode(name, data, "JSON"))
        return maps.read_xml(name, data)
    text = _decode(name, data, "CSV")
    return find_table([DelimitedText(text, s) for s in SEPARATORS], merit, header_row)


def _read_kmz(name: str, archive: zipfile.ZipFile) -> Table:
    from apps.core.formats import maps

    names = [member.filename for member in archives.visible_files(archive)]
    # The format takes the first at the top of the archive as the document.
    documents = sorted((n for n in names if n.lower().endswith(".kml")), key=lambda n: "/" in n)
    if not documents:
        raise ExpectedError(f"{name}: this archive is neither XLSX nor KMZ. Unpack it first.")
    table = maps.read_xml(name, archives.read_member(archive, documents[0]))
    if documents[1:]:
        table.notes.append(f"only {documents[0]} is read, not {', '.join(documents[1:])}.")
    return table


def _decode(name: str, data: bytes, kind: str) -> str:
    try:
        text = data.decode(chardet.detect(data, max_bytes=MAX_BYTES)["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise ExpectedError(
            f"{name}: this is not {kind} text. Save it as {kind} in UTF-8."
        ) from error
    return _CONTROL.sub("", text)
