from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog import cells, licences
from apps.core.names import fold
from apps.core.sheets import CellError


@pytest.mark.parametrize(
    ("read", "cell", "value"),
    [
        (cells.latitude, "51,5", 51.5),
        (cells.latitude, "−33.25", -33.25),
        (cells.latitude, "33°15′00″ S", -33.25),
        (cells.latitude, "N 51 30", 51.5),
        (cells.longitude, "12.5E", 12.5),
        (cells.longitude, "0.25° W", -0.25),
        (cells.latitude, "３５．０３９４", 35.0394),
        (cells.day, "２０３０－０１－０２", date(2030, 1, 2)),
        (cells.country, "Ελλάδα", "GR"),
        (cells.yes_or_no, "nein", False),
        (cells.day, "2030-01-02", date(2030, 1, 2)),
        (cells.day, "31.12.2030", date(2030, 12, 31)),
        (cells.day, "2 Jan 2030", date(2030, 1, 2)),
        (cells.country, "de", "DE"),
        (cells.country, "NA", "NA"),
        (cells.country, "U.K.", "GB"),
        (cells.country, "GB-SCT", "GB"),
        (cells.country, "Österreich", "AT"),
        (cells.country, "Korea, Republic of", "KR"),
        (cells.country, "fr,es", "FR"),
        (cells.iri, "Q42", "http://www.wikidata.org/entity/Q42"),
    ],
)
def test_cells_are_read_as_people_write_them(read, cell, value):
    assert read(cell) == value


@pytest.mark.parametrize(
    ("read", "cell", "cause"),
    [
        (cells.latitude, "139.7", "swapped"),
        (cells.latitude, "12 E", "swapped"),
        (cells.latitude, "nan", "not a number"),
        (cells.latitude, "51.339.3", "not a number"),
        (cells.longitude, "181", "between"),
        (cells.day, "01/02/2030", "more than one day"),
        (cells.day, "2030", "more than one day"),
        (cells.country, "Atlantis", "not a known country"),
        (cells.yes_or_no, "perhaps", "neither"),
    ],
)
def test_doubtful_cells_are_refused_with_the_cause(read, cell, cause):
    with pytest.raises(CellError, match=cause):
        read(cell)


@given(st.floats(-180, 180))
def test_every_longitude_reads_back_exactly(degrees):
    assert cells.longitude(repr(degrees)) == degrees


@given(st.text("0123456789.,-:/ °'NEcth", max_size=12))
@pytest.mark.parametrize("read", [cells.latitude, cells.day, cells.country])
def test_any_text_is_read_or_refused(read, text):
    try:
        assert read(text) is not None
    except CellError as error:
        assert str(error)  # noqa: PT017


@pytest.mark.parametrize(
    "licence",
    [
        *("Public Domain", "CC0", "CC0 1.0 Universal", "cc-by", "CC BY-SA 4.0", "CC BY 3.0 DE"),
        "Creative Commons Attribution-ShareAlike 4.0 International",
        "https://creativecommons.org/licenses/by/3.0/",
        "http://creativecommons.org/publicdomain/zero/1.0/",
    ],
)
def test_open_licences(licence):
    assert licences.is_open(licence)


@pytest.mark.parametrize(
    "licence",
    [
        *("", "CC BY-NC", "CC BY-ND 4.0", "CC BY-NC-SA", "CC BY 4.0 NC", "not public domain"),
        *("All rights reserved", "Creative Commons", "CC BY, for this event only", "CC BY?"),
        *("CC BY no", "Public domain US", "https://creativecommons.org/licenses/by-nc/3.0/"),
    ],
)
def test_other_licences_are_not_open(licence):
    assert not licences.is_open(licence)


def test_folding_forgives_case_accents_and_punctuation_but_keeps_other_scripts_apart():
    assert fold("St. Émile’s  CHURCH") == fold("st emiles church")
    assert fold("Łódź") == "lodz"
    assert fold("バッハ") != fold("ハッハ")
    assert fold("!!!") != fold("???")


@pytest.mark.parametrize(
    "cell",
    [
        *("51.5, -0.25", "51.5,-0.25", "(51.5 -0.25)", "51,5; -0,25", "51,5, -0,25"),
        *("51°30′N 0°15′W", "51° 30′ N, 0° 15′ W", "５１．５，－０．２５"),
    ],
)
def test_one_cell_may_hold_a_position(cell):
    latitude, longitude = cells.position(cell)
    assert (cells.latitude(latitude), cells.longitude(longitude)) == (51.5, -0.25)


@pytest.mark.parametrize("cell", ["51,5", "51,5,0,25", "Leipzig"])
def test_a_position_that_is_not_two_numbers_is_refused(cell):
    with pytest.raises(CellError, match="not a latitude and a longitude"):
        cells.position(cell)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>Old&nbsp;&amp; <em>tall</em></p><p>Gothic<br>nave</p>", "Old & tall\nGothic\nnave"),
        ("<style>p {}</style><script>go()</script>Köln<br/>", "Köln"),
        ("<table><tr><td>Built</td><td>1248</td></tr></table>", "Built 1248"),
        (
            "a < b & c > d\nWrite to <info@example.org>",
            "a < b & c > d\nWrite to <info@example.org>",
        ),
    ],
)
def test_html_becomes_plain_text_and_other_text_stays(cell, text):
    assert cells.plain_text(cell) == text
