import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.search.scoring.audio import AudioIndex, audio_similarity
from apps.search.scoring.blend import ENOUGH_WORDS, Evidence, best_rows, compare, totals
from apps.search.scoring.postings import Placement
from apps.search.scoring.weights import PAPER_WEIGHTS
from apps.search.scoring.words import WordIndex

CATEGORIES = list(PAPER_WEIGHTS)

descriptions = st.dictionaries(
    st.sampled_from(CATEGORIES),
    st.dictionaries(st.sampled_from("abcd"), st.integers(1, 6), max_size=3),
    max_size=4,
)
vectors = st.lists(st.integers(-4, 4), min_size=3, max_size=3).map(np.float32)
tracks = st.builds(Evidence, descriptions, st.none() | vectors)
weightings = st.fixed_dictionaries(dict.fromkeys(CATEGORIES, st.sampled_from([0, 0.5, 13, 61])))


def indexed(catalogue):
    described = [(row, track.words) for row, track in enumerate(catalogue) if track.words]
    heard = [(row, track.vector) for row, track in enumerate(catalogue) if track.vector is not None]
    words = WordIndex(WordIndex.pack(described, CATEGORIES), CATEGORIES)
    audio = AudioIndex(AudioIndex.pack(heard))
    return [(index, Placement(index.ids, len(catalogue))) for index in (words, audio)]


def test_the_papers_worked_example():
    one = Evidence(
        {
            "miscellaneous": {"loud": 1, "fast": 1, "old": 1},
            "artist": {"abba": 1},
            "genre": {"pop": 1},
            "instrument": {"piano": 1, "bass": 1},
        }
    )
    other = Evidence(
        {
            "artist": {"queen": 1, "bowie": 1},
            "genre": {"pop": 1},
            "instrument": {"piano": 1, "drum": 1, "guitar": 1},
        }
    )
    similarity = compare(one, other, PAPER_WEIGHTS)
    percentages = {name: round(100 * value, 2) for name, value in similarity.categories.items()}
    assert percentages == {"artist": 0, "genre": 100, "instrument": 27.78}
    assert round(100 * similarity.total, 2) == 20.15
    assert round(100 * totals(one, *indexed([other]), PAPER_WEIGHTS)[0], 2) == 20.15


@given(descriptions, st.integers(1, 3))
def test_the_same_words_in_the_same_proportions_are_wholly_similar(words, times):
    words |= {"genre": {"pop": 2, "rock": 1}}
    repeated = {name: {w: times * n for w, n in counts.items()} for name, counts in words.items()}
    assert compare(Evidence(words), Evidence(repeated), PAPER_WEIGHTS).total == pytest.approx(1)


@given(tracks, tracks, weightings)
def test_similarity_is_symmetrical_and_a_fraction(one, other, weights):
    similarity = compare(one, other, weights)
    assert similarity == compare(other, one, weights)
    assert similarity is None or 0 <= similarity.total <= 1 + 1e-12


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {}),
        ({"genre": {"pop": 1}}, {"genre": {}, "artist": {"pop": 1}}),
        ({"title": {"yesterday": 1}}, {"title": {"yesterday": 1}}),
    ],
)
def test_without_a_weighted_category_in_common_only_sound_can_compare(one, other):
    vector = np.float32([1, 2, 3])
    assert compare(Evidence(one, vector), Evidence(other), PAPER_WEIGHTS) is None
    similarity = compare(Evidence(one, vector), Evidence(other, vector), PAPER_WEIGHTS)
    assert (similarity.basis, similarity.total) == ("audio", pytest.approx(1))


@pytest.mark.parametrize(
    ("count", "basis", "total"), [(ENOUGH_WORDS // 2, "both", 0.5), (ENOUGH_WORDS, "words", 1)]
)
def test_sound_gives_way_as_the_less_described_track_gains_words(count, basis, total):
    one = Evidence({"genre": {"pop": count}}, np.float32([1, 0, 0]))
    opposite = Evidence({"genre": {"pop": 100}}, np.float32([-1, 0, 0]))
    similarity = compare(one, opposite, PAPER_WEIGHTS)
    assert (similarity.basis, similarity.total) == (basis, total)


def test_sound_is_compared_by_direction():
    east, north = np.float32([[1, 0], [0, 1]])
    assert [audio_similarity(east, other) for other in (3 * east, north, -east)] == [1, 1 / 16, 0]


@given(tracks, st.lists(tracks, max_size=6), weightings)
def test_the_index_agrees_with_comparing_each_pair(one, catalogue, weights):
    pairs = [compare(one, other, weights) for other in catalogue]
    expected = [pair.total if pair else 0 for pair in pairs]
    assert totals(one, *indexed(catalogue), weights).tolist() == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.sampled_from([0, 0.25, 0.5, 1]), max_size=12), st.integers(1, 5))
def test_the_best_rows_leave_out_zeros_and_keep_ties_in_order(scores, limit):
    expected = sorted((row for row, s in enumerate(scores) if s), key=lambda row: -scores[row])
    assert best_rows(np.array(scores, float), limit).tolist() == expected[:limit]


def test_rounding_error_breaks_no_tie():
    assert best_rows(np.array([0.3, 0.1 + 0.2]), 1).tolist() == [0]
