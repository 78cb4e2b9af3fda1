import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog.years import read_year, show_year
from apps.core import languages
from apps.core.sheets import CellError

SPELLINGS = {
    1250: [
        *("1250", "1250.0", "1,250", "1.250", "１２５０", "1250?", "~1250", "1250s", "AD 1250"),
        *("c. 1250", "c1250", "ca. 1250", "um 1250", "vers 1250", "ok. 1250 r.", "hacia 1250"),
        *("intorno al 1250", "rond 1250", "kolem roku 1250", "около 1250 г.", "1250 körül"),
        *("circa-1250", "?–1250", "? - 1250", "12/1250", "31-01-1250", "05.1250"),
        *("1250 n. Chr.", "1250 apr. J.-C.", "1250 d.C.", "1250年頃", "1250er Jahre"),
        *(
            "1250–1880",
            "1250/51",
            "1250 bis 1280",
            "1250-01-31",
            "1.25E+03",
            "31.01.1250",
            "1200-talet",
        ),
    ],
    1150: [
        *(
            "12th century",
            "12th c.",
            "mid-12th century",
            "late 12th-century",
            "12. Jh.",
            "12.Jhdt.",
        ),
        *("12. Jahrhundert", "Ende des 12. Jahrhunderts", "12./13. Jh.", "2. Hälfte 12. Jh."),
        *("XIIe siècle", "XIIème s.", "12e siècle", "XIIᵉ-XIIIᵉ siècles", "fin du XIIe", "XII"),
        *("XII secolo", "sec. XII", "XII° sec.", "siglo XII", "s. XII-XIII", "século XII"),
        *("12e eeuw", "XII w.", "XII/XIII wiek", "I poł. XII w.", "12. století", "12. század"),
        *("XII век", "12ος αιώνας", "１２世紀", "1100-tallet", "12th–13th centuries"),
    ],
    1350: ["XIV w.", "XIVe siècle", "C14", "late C14"],
    2010: ["21st century"],
    1850: ["XIXe siècle", "siglo XIX"],
    50: ["Ier siècle", "1st century AD", "50", "c. 50 AD", "50-1200 AD"],
    -44: [
        *("-44", "−44", "44 BC", "44 B.C.E.", "c. 44 BC", "44 v. Chr.", "44 av. J.-C.", "44 a.C."),
        *("44 p.n.e.", "44 př. n. l.", "44 f.Kr.", "44 до н. э.", "44 π.Χ.", "紀元前44年"),
    ],
    -450: ["5th century BC", "5th c. BC", "5. Jh. v. Chr.", "Ve siècle av. J.-C.", "siglo V a. C."],
}


@pytest.mark.parametrize("year", SPELLINGS)
def test_a_year_is_read_in_any_language(year):
    def read(cell):
        try:
            return read_year(cell).year
        except CellError:
            return None

    assert {cell: read(cell) for cell in SPELLINGS[year] if read(cell) != year} == {}


@pytest.mark.parametrize(
    "cell",
    [
        *("Mittelalter", "vor 2000 Jahren", "x", "Jh.", "1250 Jh.", "19960", "Louis XIV"),
        "- 500",
        *("3 million", "anni 60", "60er Jahre", "20s", "15c", "31/01/90", "12-13", "0", "-9999"),
    ],
)
def test_other_words_are_no_year(cell):
    with pytest.raises(CellError, match="year"):
        read_year(cell)


@pytest.mark.parametrize(
    ("shown", "cells"),
    [
        ("1750", ["1750", "built in 1750", "erbaut 1750", "1750 r.", "1750-01-31", "1.75E+03"]),
        ("c. 1750", ["um 1750", "1750?", "~1750", "vor 1750", "1750年頃", "1750–1762", "1750/51"]),
        (
            "1880s",
            ["1880's", "1880er Jahre", "années 1880", "1880-talet", "1880年代"],
        ),
        ("12th century", ["12. Jh.", "fin du XIIe", "C12", "1100-tallet", "1100s"]),
        ("21st century", ["XXI secolo", "2000s"]),
        ("3rd century BCE", ["3. Jh. v. Chr."]),
        ("c. 44 BCE", ["um 44 v. Chr."]),
    ],
)
def test_a_year_is_shown_as_exactly_as_it_was_written(shown, cells):
    assert {cell for cell in [shown, *cells] if show_year(*read_year(cell)) != shown} == set()


@pytest.mark.parametrize(
    ("language", "shown"),
    {
        "de": "12. Jahrhundert; 1. Jahrhundert v. Chr.; 1880er-Jahre; um 1750",
        "es": "siglo XII; siglo I a. C.; década de 1880; hacia 1750",
        "fr": "XIIe siècle; Ier siècle av. J.-C.; années 1880; vers 1750",
        "it": "XII secolo; I secolo a.C.; anni 1880; 1750 circa",
        "ja": "12世紀; 紀元前1世紀; 1880年代; 1750年頃",
        "pl": "XII wiek; I wiek p.n.e.; lata 1880.; ok. 1750",
        "zh": "12世纪; 公元前1世纪; 1880年代; 约1750年",
    }.items(),
)
def test_each_language_words_a_vague_year(language, shown):
    datings = (1200, "century"), (-50, "century"), (1885, "decade"), (1750, "about")
    with languages.override(language):
        assert " ".join("; ".join(show_year(*dating) for dating in datings).split()) == shown


@given(st.lists(st.sampled_from([*"0129.,-/ ²xive", "Jh", "BC", "th", "c"]), max_size=8))
def test_any_text_is_read_or_refused(parts):
    try:
        assert -100_000 <= read_year("".join(parts)).year <= 2200
    except CellError as error:
        assert "year" in str(error)  # noqa: PT017
