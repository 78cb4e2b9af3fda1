"""Reading sheets as people save them, and writing them so that spreadsheets keep text as text."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePath
from typing import TypedDict

from apps.core.exceptions import ExpectedError
from apps.core.formats import archives, workbooks
from apps.core.formats.delimited import SEPARATORS, DelimitedText
from apps.core.formats.grids import FORMULA, find_table
from apps.core.formats.tables import MAX_ROWS, Problems, Row, Table, TooManyRowsError, title_key
from apps.core.formats.tables import CellError as CellError
from apps.core.formats.text import Text
from apps.core.names import fold, some_of

MAX_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 300 * 2**20
MAX_CHARACTERS = 50_000_000
SHARED_TEXTS = 20_000

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_NOT_READ = {
    ".numbers": "Save it as XLSX or CSV.",
    ".xlsb": "Save it as XLSX or CSV.",
    ".gpkg": "Export its layer as GeoJSON or as a shapefile.",
    ".shp": "Put it in a zip with the .dbf, .prj and other files of its name.",
}
_JSON, _XML = [".geojson", ".json"], [".kml", ".gpx", ".osm", ".xml"]
# What a zip is searched for, in this order.
_IN_ZIP = [".kml", ".shp", ".xlsx", ".ods", ".xls", ".csv", ".tsv", *_JSON, ".gpx", ".osm"]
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
    titles: Mapping[str, str] = field(default_factory=dict)  # Each column's header.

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
    max_rows: int = MAX_ROWS,
) -> Sheet:
    """Read CSV, a workbook or a map file as rows of named cells.

    With `keep_others`, the columns that mean nothing here are kept under their own headers.
    Faulty rows are added to `gathered`, if it is given, for the caller to raise with its own.
    """
    table, positions = open_table(name, data, columns, required, layout, max_rows)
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
    rows = list(_held(name, islice(table.rows(positions, problems), max_rows + 1)))
    if len(rows) > max_rows:
        raise TooManyRowsError(name, max_rows, table.unit)
    if not gathered:
        problems.raise_any()
    if table.header_row is not None and len(rows) > 1 and _is_total(rows[-1]):
        table.notes.append(f"row {rows.pop().number} is passed over, since it looks like a total.")
    titles = {column: table.titles[i] for column, i in positions.items() if i < len(table.titles)}
    return Sheet(name, list(positions), rows, list(others), table.unit, table.notes, titles)


def open_table(
    name: str,
    data: bytes,
    columns: Columns,
    required: Required,
    layout: Layout | None = None,
    max_rows: int = MAX_ROWS,
) -> tuple[Table, dict[str, int]]:
    """Return the file's table, and the position of each column that it has."""
    spellings = {c: [title_key(title) for title in (c, *others)] for c, others in columns.items()}

    def positions(titles: Sequence[str]) -> dict[str, int]:
        keys = [title_key(title) for title in titles]
        present = set(keys)
        found: dict[int, str] = {}  # A header that two columns know goes to the earlier one.
        for column, known in spellings.items():
            if key := next(filter(present.__contains__, known), None):
                found.setdefault(keys.index(key), column)
        return {column: position for position, column in found.items()}

    def merit(titles: Sequence[str]) -> int:
        found = positions(titles).keys()
        return len(found) if all(found & group for group in required) else 0

    layout = layout or Layout(header_row=None, positions=None)
    table = _Reader(merit, layout["header_row"], max_rows).table(name, data)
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


def _held(name: str, rows: Iterable[Row]) -> Iterator[Row]:
    """Limit the text in memory. Most columns repeat a few values, which are held only once."""
    shared, characters = lru_cache(SHARED_TEXTS)(str), 0
    for row in rows:
        for column, cell in row.cells.items():
            row.cells[column] = shared(cell)
        if (characters := characters + sum(map(len, row.cells.values()))) > MAX_CHARACTERS:
            raise ExpectedError(
                f"{name}: the columns that are used may hold at most {MAX_CHARACTERS:,} "
                "characters. Split it up."
            )
        yield row


@dataclass
class _Reader:
    """Chooses a file's format. The maps' modules load GEOS, so they are imported when needed."""

    merit: Callable[[list[str]], int]
    header_row: int | None
    max_rows: int

    def table(self, name: str, data: bytes, *, is_zipped: bool = False) -> Table:
        if len(data) > MAX_BYTES:
            raise _too_large(name)
        suffix = PurePath(name).suffix.lower()
        if advice := _NOT_READ.get(suffix):
            raise ExpectedError(f"{name}: this kind of file is not read as it is. {advice}")
        if data.startswith(_XLS_SIGNATURE):
            return self._workbook(name, partial(workbooks.read_xls, name, data))
        if suffix in {".xlsx", ".ods", ".kmz", ".zip"} or zipfile.is_zipfile(io.BytesIO(data)):
            with archives.open_archive(name, io.BytesIO(data), MAX_UNPACKED_BYTES) as archive:
                if "xl/workbook.xml" in (parts := archive.namelist()):
                    read = partial(workbooks.read_xlsx, name, archive, data, self.max_rows)
                    return self._workbook(name, read)
                if {"content.xml", "mimetype"} <= {*parts}:
                    return self._workbook(name, partial(workbooks.read_ods, name, archive, data))
                if is_zipped:
                    raise ExpectedError(f"{name}: it is a zip within a zip. Unpack it first.")
                return self._from_zip(name, archive)
        if suffix in {*_JSON, *_XML}:
            from apps.core.formats import maps

            return (maps.read_json if suffix in _JSON else maps.read_xml)(name, data)
        text = Text(name, data, "CSV")
        return find_table([DelimitedText(text, s) for s in SEPARATORS], self.merit, self.header_row)

    def _workbook(self, name: str, read: Callable[[], dict[str, workbooks.Rows]]) -> Table:
        return find_table(workbooks.worksheets(name, read), self.merit, self.header_row)

    def _from_zip(self, name: str, archive: zipfile.ZipFile) -> Table:
        files = archives.visible_files(archive)
        # KMZ takes the first at the top of the archive as its document.
        files.sort(key=lambda file: "/" in file.filename)
        sheets = [f for suffix in _IN_ZIP for f in files if f.filename.lower().endswith(suffix)]
        if not sheets:
            raise ExpectedError(f"{name}: this archive holds no sheet and no map file.")
        first, *others = (file.filename for file in sheets)
        if sheets[0].file_size > MAX_BYTES:
            raise _too_large(f"{name}/{first}")
        table: Table
        if first.lower().endswith(".shp"):
            from apps.core.formats.shapefiles import read_shapefile

            table = read_shapefile(name, archive, first)
        else:
            data = archives.read_member(archive, first)
            table = self.table(f"{name}/{first}", data, is_zipped=True)
        if others:
            table.notes.append(f"only {first} is read, not {some_of(others)}.")
        return table


def _too_large(name: str) -> ExpectedError:
    return ExpectedError(f"{name}: a sheet may be at most {MAX_BYTES // 2**20} MB.")
