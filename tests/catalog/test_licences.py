import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog.licences import WORK_ONLY, claimed, is_open


@pytest.mark.parametrize(
    "text",
    [
        "CC BY–SA 3.0 DE",
        "CC BY\xa04.0",
        "“Public domain”.",
        "CC0 1.0 (Public Domain Dedication)",
        "https://creativecommons.org/licenses/by/2.1/jp/deed.en",
        "Attribution 4.0 International (CC BY 4.0)",
        "Namensnennung - Weitergabe unter gleichen Bedingungen 3.0 Deutschland (CC BY-SA 3.0 DE)",
        "Creative Commons Attribution-ShareAlike 4.0 International Public License",
        "CC0 1.0 Universal (CC0 1.0) Public Domain Dedication",
        "CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)",
        "Licensed under Creative Commons: By Attribution 4.0 License",
        "This work is licensed under CC BY 4.0.",
        "PDM 1.0",
        "gemeinfrei",
        "https://creativecommons.org/licenses/by/4.0/legalcode.en",
        "https://creativecommons.org/licenses/by-sa/4.0/deed.pt_BR",
        "http://creativecommons.org/publicdomain/zero/1.0?ref=chooser-v1#top",
    ],
)
def test_a_licence_is_open_however_it_is_typed(text):
    assert is_open(text)


@pytest.mark.parametrize(
    "text",
    [
        "CC BY 🄏",
        "CC BY ⊜",
        "CC BY-$",
        "CC BY =",
        "CC BY*",
        "¬PD",
        "CC BY 4.0 xx",
        "CC BY 9",
        WORK_ONLY,
        "Attribution",
        "Attribution-NonCommercial 4.0 International (CC BY 4.0)",
        "CC BY 4.0 https://creativecommons.org/licenses/by-nc/4.0/",
        "CC BY 4.0 https://example.org/terms",
        "https://creativecommons.org/licenses/by/4.0/?ref=x except in films",
        "https://example.org/?https://creativecommons.org/licenses/by/4.0/",
        "https://creativecommons.org/licenses/by/4.0/#non-commercial-only",
        "Public domain?",
    ],
)
def test_anything_unrecognised_beside_a_licence_closes_it(text):
    assert not is_open(text)


@given(st.characters(categories=["Sc", "Sm", "So", "Co", "Me"]).filter(lambda c: c != "−"))
def test_no_symbol_is_overlooked(symbol):
    assert not is_open(f"CC BY 4.0 {symbol}")


@pytest.mark.parametrize(
    ("licence", "notice", "expected"),
    [
        ("https://creativecommons.org/licenses/by-nc-nd/4.0/", "", "CC BY-NC-ND 4.0"),
        ("http://creativecommons.org/licenses/by-sa/3.0/de/deed.de", "", "CC BY-SA 3.0 DE"),
        ("", "2009 Ann. Under http://creativecommons.org/publicdomain/zero/1.0/", "CC0 1.0"),
        ("", "© 2020 Ann, CC BY 4.0.", "CC BY 4.0"),
        ("", "© 2020 Ann. All rights reserved.", ""),
        ("Free Art License", "", "Free Art License"),
    ],
)
def test_a_files_claim_gets_its_short_name(licence, notice, expected):
    assert claimed(licence, [notice]) == expected


@pytest.mark.parametrize(
    "notice", ["Not CC BY 4.0", "creativecommons.org/licenses/by/4.0/, non-commercial use only"]
)
def test_a_claim_keeps_its_conditions(notice):
    assert claimed("", [notice]) == notice


@pytest.mark.parametrize(
    ("licence", "notices"),
    [
        ("", ["© 2020 Decca. Music: public domain"]),
        ("", ["The composition is in the public domain."]),
        ("", ["2020 Ann. Cover photo: https://creativecommons.org/licenses/by/4.0/"]),
        ("", ["Contains a sample under CC BY 4.0"]),
        ("", ["Kein CC BY 4.0"]),
        ("", ["© 2020 Decca. All rights reserved.", "Public domain"]),
        ("", ["CC BY 4.0", "https://creativecommons.org/licenses/by-nc/4.0/"]),
        ("CC BY 4.0", ["Creative Commons Attribution-NoDerivatives 4.0"]),
        ("https://creativecommons.org/licenses/by/4.0/ nicht kommerziell", []),
        ("Pas de modification, https://creativecommons.org/licenses/by/4.0/", []),
    ],
)
def test_no_claim_is_more_open_than_its_file(licence, notices):
    claim = claimed(licence, notices)
    assert claim
    assert not is_open(claim)


@pytest.mark.parametrize(
    "form",
    [
        "2009 Ann Lee. Licensed to the public under {} verify at http://example.org/1",
        "Copyright (c) 2009 Ann Lee ({})",
        "This work is licensed under {}",
        "Creative Commons Attribution: {}",
    ],
)
def test_a_usual_notice_gives_its_licence(form):
    assert claimed("", [form.format("http://creativecommons.org/licenses/by/3.0/")]) == "CC BY 3.0"
