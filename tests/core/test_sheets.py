import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core import sheets
from apps.core.exceptions import ExpectedError
from tests.catalog.files import zipped

COLUMNS = {"name": ["title"], "latitude": ["lat"]}
CLEAN = "name,latitude\nPère Lachaise,48.86\nKölner Dom,0\n"


def parse(data):
    data = data.encode() if isinstance(data, str) else data
    return sheets.parse_sheet("in.csv", data, COLUMNS, [["name"]])


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ["utf-8-sig", "utf-16", "cp1252"]),
        *(CLEAN.replace(",", separator) for separator in [";", "\t", "|", ", "]),
        *(CLEAN.replace("\n", ending) for ending in ["\r\n", "\r", "\n\n", "\n,\n", ",,\n"]),
        CLEAN.replace("name,latitude", " TITLE , Lat "),
        CLEAN.replace("Père Lachaise", '"Père Lachaise" '),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Our places, 2026\n\n" + CLEAN,
        CLEAN + "name,latitude\n",
        CLEAN + "Total,48.86\n",
        f"```\n{CLEAN}```",
        CLEAN.replace("Dom", "Dom\0"),
        CLEAN + ",\n" * 100_000,
    ],
    ids=lambda data: repr(data[:30]),
)
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(data):
    assert [row.cells for row in parse(data).rows] == [
        {"name": "Père Lachaise", "latitude": "48.86"},
        {"name": "Kölner Dom", "latitude": "0"},
    ]


def test_a_cell_may_be_as_long_as_a_polygons_outline():
    outline = "1 2," * 50_000
    assert parse(f'name,WKT\nPark,"{outline}"').rows[0].cells == {"name": "Park"}


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    assert [row.number for row in parse('Places\n\nname\n"A\nB"\n\nC').rows] == [4, 6]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "in.csv: no header row names the column “name”"),
        ("city,latitude\nRome,1", "in.csv: no header row names the column “name”"),
        ("name,latitude\nA,1\nB,48,5", "in.csv, row 3: it has more cells"),
        ('name,latitude\nA,1\n"B,2\nC,3', "in.csv, row 3: a quotation mark"),
        ("name,lat,lon\nA,1,1\nSource: the web", "in.csv, row 3: “Source: the web” stands alone"),
        ("name,Name\nA,B", "in.csv, row 1: there are two columns named"),
        (b"PK\x03\x04\x00\x00\xff\xfe\x80" * 50, "in.csv: this is not CSV text"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_row_and_cause(data, message):
    with pytest.raises(ExpectedError, match=message):
        parse(data)


def test_a_sheet_past_a_limit_is_refused(monkeypatch):
    with pytest.raises(ExpectedError, match="at most 1 rows"):
        sheets.parse_sheet("in.csv", CLEAN.encode(), COLUMNS, [["name"]], max_rows=1)
    monkeypatch.setattr(sheets, "MAX_CHARACTERS", 20)
    with pytest.raises(ExpectedError, match="at most 20 characters"):
        parse(CLEAN)
    monkeypatch.setattr(sheets, "MAX_BYTES", 1)
    for data in (CLEAN, zipped({"in.csv": CLEAN})):
        with pytest.raises(ExpectedError, match=r"at most .*MB"):
            parse(data)


@given(st.text("=+-@'\",;ab é\n", min_size=1).filter(lambda text: text == text.strip()))
def test_exported_text_is_no_formula_and_reads_back_unchanged(text):
    output = io.StringIO()
    csv.writer(output).writerows([["name", "latitude"], [sheets.escape(text), 1]])
    assert sheets.escape(text)[0] not in "=+-@"
    assert parse(output.getvalue().encode("utf-8-sig")).rows[0].cells["name"] == text


@given(st.binary(max_size=60))
def test_any_bytes_are_read_or_refused(data):
    try:
        assert "name" in parse(b"name,lat\n" + data).columns
    except ExpectedError as error:
        assert str(error).startswith("in.csv")  # noqa: PT017
