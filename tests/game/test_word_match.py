import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.game.readings import Glossary
from apps.game.word_match import clean, key, same

words = st.text(string.ascii_lowercase, min_size=4, max_size=12)


@pytest.mark.parametrize(
    "pair",
    [
        "hip-hop|Hip Hop",
        "hiphop|  HIP   hop ",
        "drum|Drums",
        "bass|basses",
        "melody|melodies",
        "movie|movies",
        "chorus|choruses",
        "bongo|bongoes",
        "oboe|oboes",
        "Dvořák|dvorak",
        "The Beatles|beatles",
        "rock 'n' roll|Rock & Roll",
        "R&B|rnb",
        "saxophone|saxaphone",
        "guitar|gitar",
        "guitar|guitra",
        "strings quartet|string quartet",
        "pi\u200bano|piano",
        "ПИАНИНО|пианино",
        "ピアノ|ぴあの",
        "ギター|ｷﾞﾀｰ",
        "ボサ・ノバ|ボサノバ",
        "月光|《月光》。",
    ],
)
def test_forgiven_differences(pair):
    assert same(*map(key, pair.split("|")))


@pytest.mark.parametrize(
    "pair",
    [
        "rock|rack",
        "harp|harpy",
        "viola|violin",
        "lively|lovely",
        "string|strong",
        "bright|right",
        "blues|blue",
        "symphony 5|symphony 6",
        "sonata in c major|sonata in c minor",
        "かき|かぎ",
        "提琴|小提琴",
        "第五号钢琴协奏曲|第六号钢琴协奏曲",
    ],
)
def test_different_words(pair):
    assert not same(*map(key, pair.split("|")))


@given(words, st.integers(4, 12), st.sampled_from([" ", "-", "  "]))
def test_case_and_spacing_never_matter(word, at, gap):
    assert key(f" {word[:at].upper()}{gap}{word[at:]}") == key(word)


@given(st.text(max_size=40), st.text(max_size=40))
def test_any_text_matches_itself_and_order_is_irrelevant(one, other):
    assert same(key(one), key(one))
    assert same(key(one), key(other)) == same(key(other), key(one))
    assert clean(one).isprintable()


def test_synonyms_chain_and_a_circle_ends():
    glossary = Glossary({"fiddle": "Violine", "violine": "Violin", "up": "down", "down": "up"})
    assert glossary.read("Fiddles") == glossary.read("Violin")
    assert glossary.read("up").key == "up"
