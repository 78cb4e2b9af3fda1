import io
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from apps.core import sheets
from apps.core.exceptions import ExpectedError
from apps.core.formats import archives
from apps.core.formats.workbooks import write_workbook
from tests.catalog.files import workbook, zipped

SMALL = workbook(Places=[["name", "value"], ["Dom", 1]])


def parse(data, name="in.xlsx"):
    return sheets.parse_sheet(name, data, {"name": [], "value": []}, [["name"]])


def with_rows(xml):
    with zipfile.ZipFile(io.BytesIO(SMALL)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b"</sheetData>", xml.encode() + b"</sheetData>")
    return zipped(parts)


def test_cells_read_as_they_would_in_csv():
    values = [1496.0, 51.34, 0, date(2030, 12, 31), True, " 51,3 ", "#N/A"]
    rows = parse(workbook(Places=[["name", "value"], *(["A", value] for value in values)])).rows
    expected = ["1496", "51.34", "0", "2030-12-31", "True", "51,3", "#N/A"]
    assert [row.cells["value"] for row in rows] == expected


def test_the_table_is_found_on_any_worksheet_and_keeps_its_row_numbers():
    table = [[], [], [None, "Our places"], [None, "Name"], [None, "Dom"], [], [None, "Burg"]]
    sheet = parse(workbook(Cover=[["Read me", "first"]], Places=table), "named wrongly.csv")
    assert [(row.number, row.cells["name"]) for row in sheet.rows] == [(5, "Dom"), (7, "Burg")]
    assert sheet.notes == ["only the worksheet “Places” is read, not “Cover”."]


def test_a_million_empty_trailing_rows_are_no_rows():
    empty = "".join(f'<row r="{n}"><c r="A{n}" s="0"/></row>' for n in range(3, 2**20 + 1))
    assert [row.number for row in parse(with_rows(empty)).rows] == [2]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (SMALL[:-200], "it is damaged"),
        (zipped({"xl/workbook.xml": "<"}), "workbook is damaged"),
        (workbook(Empty=[]), "workbook is empty"),
        (zipped({"places.zip": SMALL}), "holds no sheet"),
        (zipped({"doc.kml": "<kml/>"}, zipfile.ZIP_BZIP2), "unusual way"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_workbook_is_refused_with_its_cause(data, message):
    with pytest.raises(ExpectedError, match=f"in.xlsx: .*{message}"):
        parse(data)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (sheets, "MAX_UNPACKED_BYTES", "unpack to at most 1\xa0byte"),
        (archives, "ANY_RATIO_BELOW_BYTES", "200 times its size"),
        (archives, "MAX_MEMBERS", "at most 1 files"),
    ],
)
def test_an_archive_past_a_limit_is_refused(monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(ExpectedError, match=message):
        parse(with_rows(" " * 5_000_000))


@given(st.text("=+-@'\",;ab é\n", min_size=1).filter(lambda text: text == text.strip()))
def test_written_text_is_no_formula_and_reads_back_unchanged(text):
    data = write_workbook("Places", [["name", "value"], [sheets.escape(text), -3.7]])
    assert load_workbook(io.BytesIO(data)).active["A2"].data_type == "s"
    assert parse(data).rows[0].cells == {"name": text, "value": "-3.7"}


@given(st.integers(0, len(SMALL) - 1), st.binary(min_size=1, max_size=4))
def test_a_workbook_with_any_damage_is_read_or_refused(offset, noise):
    try:
        assert "name" in parse(SMALL[:offset] + noise + SMALL[offset + len(noise) :]).columns
    except ExpectedError as error:
        assert str(error).startswith("in.xlsx")  # noqa: PT017
