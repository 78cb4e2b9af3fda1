import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.tagging.places.facts import PASSAGE_CHARACTERS, passages


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (
            "St. Anne's, of the 12. Jahrhundert. Rebuilt!",
            ["St. Anne's, of the 12. Jahrhundert.", "Rebuilt!"],
        ),
        ("静かな庭。古い寺。", ["静かな庭。", "古い寺。"]),
        ("one\r\n\r\n two ", ["one", "two"]),
    ],
)
def test_a_text_is_read_by_sentences(text, expected):
    assert passages(text) == expected


@given(st.text("ab .。\n城", max_size=60), st.integers(1, 60))
def test_passages_are_short_and_lose_nothing(text, times):
    parts = passages(text * times)
    assert "".join("".join(parts).split()) == "".join((text * times).split())
    assert all(0 < len(part) <= PASSAGE_CHARACTERS + 20 for part in parts)
