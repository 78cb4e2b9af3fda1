"""Reading and writing XLSX."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from zipfile import ZipFile

import python_calamine as calamine

from apps.core.exceptions import ExpectedError
from apps.core.formats.archives import read_member
from apps.core.formats.grids import FORMULA

MAX_CELLS = 30_000_000

_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?:[^<>]{0,200}\s)?r=["']([A-Za-z]+)(\d{1,20})["'][^<>]{0,200}(?<!/)>(?!</)"""
)
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Worksheet:
    sheet: calamine.CalamineSheet
    other_names: list[str]

    def records(self) -> Iterator[list[str]]:
        for values in self.sheet.iter_rows(preserve_errors=True):
            yield [_text(value) for value in values]

    top = records

    def fault(self, record: list[str], width: int) -> None:
        """Unlike in CSV, no cell can slip into another column."""

    def notes(self) -> list[str]:
        others = ", ".join(f"“{name}”" for name in self.other_names)
        return [f"only the worksheet “{self.sheet.name}” is read, not {others}."] if others else []


def worksheets(name: str, archive: ZipFile) -> list[Worksheet]:
    """Return the visible worksheets that hold anything."""
    # Calamine inflates without limit, so it gets a plain copy of just what was checked.
    checked, cells = io.BytesIO(), 0
    with ZipFile(checked, "w") as copy:
        for part_name in filter(None, dict.fromkeys(archive.namelist())):
            copy.writestr(part_name, part := read_member(archive, part_name))
            cells += _cells_spanned(part)
    checked.seek(0)
    if cells > MAX_CELLS:
        raise ExpectedError(
            f"{name}: a workbook may span at most {MAX_CELLS:,} cells. "
            "Delete any stray cell far below or to the right of the table."
        )
    try:
        book = calamine.CalamineWorkbook.from_filelike(checked)
        sheets = [
            book.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in book.sheets_metadata
            if about.visible == calamine.SheetVisibleEnum.Visible
            and about.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except calamine.CalamineError as error:
        raise ExpectedError(f"{name}: this workbook is damaged ({error}).") from error
    if not (filled := [sheet for sheet in sheets if sheet.start]):
        raise ExpectedError(f"{name}: this workbook is empty.")
    return [Worksheet(sheet, [s.name for s in filled if s is not sheet]) for sheet in filled]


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


def _cells_spanned(part: bytes) -> int:
    """Calamine lays out the whole rectangle, so one far cell could ask for all of the memory."""
    height, columns = 0, set()
    for match in _FILLED_CELL.finditer(part):
        columns.add(match[1])
        height = max(height, int(match[2]))
    return height * max(map(_column_number, columns), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**n for n, letter in enumerate(letters.upper()[:-9:-1]))


def _text(value: object) -> str:
    """Spell a cell as it would be in CSV."""
    match value:
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case calamine.CellError():
            return value.value
    return str(value).strip()
