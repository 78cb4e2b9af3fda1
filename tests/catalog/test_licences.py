import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog.licences import WORK_ONLY, is_open


@pytest.mark.parametrize(
    "text",
    [
        "CC BY–SA 3.0 DE",
        "CC BY\xa04.0",
        "“Public domain”.",
        "CC0 1.0 (Public Domain Dedication)",
        "https://creativecommons.org/licenses/by/2.1/jp/deed.en",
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
    ],
)
def test_anything_unrecognised_beside_a_licence_closes_it(text):
    assert not is_open(text)


@given(st.characters(categories=["Sc", "Sm", "So", "Co", "Me"]).filter(lambda c: c != "−"))
def test_no_symbol_is_overlooked(symbol):
    assert not is_open(f"CC BY 4.0 {symbol}")
