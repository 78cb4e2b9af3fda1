"""Reading XLSX, XLS and ODS, and writing XLSX."""

import io
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import python_calamine as calamine

from apps.core.exceptions import ExpectedError
from apps.core.formats import archives
from apps.core.formats.grids import FORMULA, MAX_ROWS_ABOVE_HEADER
from apps.core.formats.tables import CellError, TooManyRowsError

MAX_CELLS = 5_000_000  # Filled ones.
MAX_ODS_BYTES = 50 * 2**20  # Unpacked. Its library holds all of the XML as a tree.
# Calamine is ten times as fast as openpyxl, but lays out the whole rectangle that the cells span.
MAX_LAID_OUT_CELLS = 3_000_000
MAX_LAID_OUT_BYTES = 200 * 2**20
LAST_ROW, LAST_COLUMN = 2**24, 2**14  # Of LibreOffice's largest sheets.

# The libraries check little before they read, so a damaged file fails in any of these ways.
_DAMAGE = (
    *(calamine.CalamineError, struct.error, *archives.DAMAGE, ArithmeticError, AssertionError),
    *(AttributeError, LookupError, OSError, SyntaxError, TypeError),
)
Rows = Callable[[], Iterable[Sequence[object]]]

_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?:[^<>]{0,200}\s)?r=["']([A-Za-z]+)(\d{1,20})["'][^<>]{0,200}(?<!/)>(?!</)"""
)
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Worksheet:
    name: str
    values: Rows
    other_names: list[str]

    def records(self) -> Iterator[list[str]]:
        try:
            for values in self.values():
                yield [_text(value) for value in values]
        except _DAMAGE as error:
            raise CellError(f"this workbook is damaged ({error}).") from error

    def top(self) -> Iterator[list[str]]:
        with suppress(CellError):
            yield from self.records()

    def fault(self, record: list[str], width: int) -> None:
        """Unlike in CSV, no cell can slip into another column."""

    def notes(self) -> list[str]:
        others = ", ".join(f"“{name}”" for name in self.other_names)
        return [f"only the worksheet “{self.name}” is read, not {others}."] if others else []


def worksheets(name: str, read: Callable[[], dict[str, Rows]]) -> list[Worksheet]:
    """`read` returns the visible worksheets that hold anything, by their names."""
    try:
        found = read()
    except _DAMAGE as error:
        raise ExpectedError(f"{name}: this workbook is damaged ({error}).") from error
    if not found:
        raise ExpectedError(f"{name}: this workbook is empty.")
    return [Worksheet(one, rows, [n for n in found if n != one]) for one, rows in found.items()]


def read_xlsx(name: str, archive: ZipFile, data: bytes, max_rows: int) -> dict[str, Rows]:
    # Calamine inflates without limit, so it gets a plain copy of just what was checked.
    with TemporaryDirectory() as folder:
        spanned = filled = 0
        with ZipFile(checked := Path(folder, "checked.xlsx"), "w") as copy:
            for part_name in filter(None, dict.fromkeys(archive.namelist())):
                copy.writestr(part_name, part := archives.read_member(archive, part_name))
                area, cells = _measure(name, part, max_rows)
                spanned, filled = spanned + area, filled + cells
                del part
        if filled > MAX_CELLS:
            raise ExpectedError(f"{name}: a workbook may have at most {MAX_CELLS:,} filled cells.")
        if spanned > MAX_LAID_OUT_CELLS or archives.unpacked_bytes(archive) > MAX_LAID_OUT_BYTES:
            return _streamed(data)
        with calamine.CalamineWorkbook.from_path(checked) as book:
            sheets = [
                book.get_sheet_by_name(about.name, load_merged_cells=False)
                for about in book.sheets_metadata
                if about.visible == calamine.SheetVisibleEnum.Visible
                and about.typ == calamine.SheetTypeEnum.WorkSheet
            ]
    return {s.name: partial(s.iter_rows, preserve_errors=True) for s in sheets if s.start}


def _streamed(data: bytes) -> dict[str, Rows]:
    from openpyxl import load_workbook  # Takes 0.2 s, which most workbooks need not pay.

    found: dict[str, Rows] = {}
    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Or else every row is padded to the widest.
        rows = partial(_up_to_the_last_row, sheet)
        if sheet.sheet_state == "visible" and any(map(any, rows())):
            found[sheet.title] = rows
    return found


def _up_to_the_last_row(sheet: Any) -> Iterator[Sequence[object]]:
    for number, values in enumerate(sheet.iter_rows(values_only=True)):
        if number > LAST_ROW:
            raise ValueError("a cell lies below the last row")
        yield values


def read_xls(name: str, data: bytes) -> dict[str, Rows]:
    import xlrd  # Unlike Calamine, it leaves out the empty ends of rows.

    def value(cell: xlrd.sheet.Cell) -> object:
        match cell.ctype:
            case xlrd.XL_CELL_DATE:
                return xlrd.xldate_as_datetime(cell.value, book.datemode)
            case xlrd.XL_CELL_BOOLEAN:
                return bool(cell.value)
            case xlrd.XL_CELL_ERROR:
                return xlrd.error_text_from_code[cell.value]
        return cell.value

    def rows(sheet: xlrd.sheet.Sheet) -> Iterator[list[object]]:
        return ([value(cell) for cell in row] for row in sheet.get_rows())

    try:
        book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ExpectedError(f"{name}: this workbook is damaged, or has a password.") from error
    return {s.name: partial(rows, s) for s in book.sheets() if s.nrows and not s.visibility}


def read_ods(name: str, archive: ZipFile, data: bytes) -> dict[str, Rows]:
    from odfdo import Document

    if archive.getinfo("content.xml").file_size > MAX_ODS_BYTES:
        raise ExpectedError(
            f"{name}: an ODS workbook may unpack to at most {MAX_ODS_BYTES // 2**20} MB. "
            "Save it as XLSX or CSV."
        )
    book = Document(io.BytesIO(data))
    return {
        str(table.name): partial(_ods_rows, table)
        for table in book.body.tables
        if book.get_table_displayed(table) and any(_ods_rows(table))
    }


def _ods_rows(table: Any) -> Iterator[list[object]]:
    """ODS writes equal neighbours once, with their number. Empty ends are not laid out."""
    done = reached = 0
    for row in table.get_elements("descendant::table:table-row"):
        values: list[object] = []
        column = 0
        for cell in row.get_elements("table:table-cell|table:covered-table-cell"):
            start, column = column, column + (cell.repeated or 1)
            if (value := cell.value) is not None:
                if column > LAST_COLUMN:
                    raise ValueError("a cell lies beyond the last column")
                values += [None] * (start - len(values)) + [value] * (column - start)
        start, reached = reached, reached + (row.repeated or 1)
        if values:
            if reached > LAST_ROW:
                raise ValueError("a cell lies below the last row")
            yield from repeat([], start - done)
            yield from repeat(values, reached - start)
            done = reached


def write_workbook(title: str, rows: Iterable[Sequence[object]]) -> bytes:
    """Write rows that were escaped for CSV as one worksheet, with all text marked as text."""
    from openpyxl import Workbook  # Takes 0.2 s, which reading need not pay.
    from openpyxl.cell.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        # A workbook has a hidden guard of its own, which outlasts an edit of the cell.
        guarded = bool(FORMULA.match(value)) and not value.startswith("''")
        text = NOT_IN_XML.sub("", value.removeprefix("'") if guarded else value)
        if not (guarded or text.startswith(("=", "#"))):  # Else it is taken for a formula or error.
            return text or None
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"
        if guarded:
            written.quotePrefix = True
        return written

    for row in rows:
        sheet.append([cell(value) for value in row])
    book.save(output := io.BytesIO())
    return output.getvalue()


def _measure(name: str, part: bytes, max_rows: int) -> tuple[int, int]:
    """Return how many cells a worksheet spans, and how many of them are filled."""
    columns, rows, filled = set(), set(), 0
    for match in _FILLED_CELL.finditer(part):
        columns.add(match[1])
        rows.add(match[2])
        filled += 1
        if len(rows) > max_rows + MAX_ROWS_ABOVE_HEADER:
            raise TooManyRowsError(name, max_rows)
    return max(map(int, rows), default=0) * max(map(_column_number, columns), default=0), filled


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**n for n, letter in enumerate(letters.upper()[:-9:-1]))


def _text(value: object) -> str:
    """Spell a cell as it would be in CSV."""
    match value:
        case None:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case calamine.CellError():
            return value.value
    return str(value).strip()
