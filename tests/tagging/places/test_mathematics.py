import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.tagging.places import prior, suggestions
from apps.tagging.places.suggestions import choose

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(seeds)
def test_a_choice_is_few_tags_and_none_opposed_to_another_or_to_one_held(random):
    opposed = np.triu(random.random((12, 12)) < 0.2, 1)
    opposed |= opposed.T
    held = random.random((20, 12)) < 0.1

    chosen = choose(random.random((20, 12)), opposed, held)

    assert not (chosen & ((chosen | held) @ opposed)).any()
    assert chosen.sum(axis=1).max() <= 6
    assert chosen.any()


@pytest.mark.parametrize(
    ("scores", "number"),
    [([0.2] * 8, 0), ([0.4] + [0.2] * 7, 4), ([0.4] * 8, 5), ([0.9] * 8, 6), ([0.9] + [0] * 7, 1)],
)
def test_each_further_tag_needs_a_better_score(scores, number):
    chosen = choose(np.array([scores]), np.zeros((8, 8), bool), np.zeros((1, 8), bool))
    assert chosen.sum() == number


def test_likeness_is_to_the_nearest_phrase_and_a_half_where_relation_begins():
    phrases = np.array([[0.0, 1.0], [1.0, 0.0], [-1.0, 0.0]])
    likeness = prior.likeness(np.array([[0.8, 0.6]]), phrases, [0, 2], unrelated=0.8)
    assert likeness[0] == pytest.approx([0.5, 0], abs=1e-9)


@given(seeds)
def test_the_prior_is_bounded_and_never_both_ancient_and_modern(random):
    years = random.choice([np.nan, -3000, 1200, 1880, 2020], 10)
    words = ["ancient", "modern", "calm"]

    scores = prior.scores(random.random((10, 5)), random.random((5, 3)), years, words)

    assert ((scores >= 0) & (scores <= 1)).all()
    assert not (scores[:, 0] * scores[:, 1]).any()


def test_with_one_penalty_a_label_of_that_weight_moves_only_its_like_half_way(monkeypatch):
    monkeypatch.setattr(suggestions, "PENALTIES", np.array([4.0]))
    features = np.array([[1.0, 0], [1, 0], [0, 1]])
    weights = np.array([[4, 0], [0, 0], [0, 0]])

    scores = suggestions.corrected(np.full((3, 2), 0.2), features, np.ones((3, 2)), weights)

    assert scores == pytest.approx(np.array([[0.6, 0.2], [0.6, 0.2], [0.2, 0.2]]))


@given(seeds)
def test_a_consistent_taste_is_followed_and_noise_is_not(random):
    features = np.eye(20)[np.arange(200) % 20]
    taste = features @ random.integers(2, size=20)
    shares = np.column_stack([taste, 0.5 + 0.25 * random.normal(size=200)])
    weights = np.full((200, 2), 10)
    weights[100:] = 0

    scores = suggestions.corrected(np.full((200, 2), 0.5), features, shares, weights)[100:]

    assert np.abs(scores[:, 0] - taste[100:]).max() < 0.1
    assert np.abs(scores[:, 1] - 0.5).mean() < 0.05


@given(seeds)
def test_learning_is_bounded_and_ignores_order_and_unlabelled_places(random):
    expected, shares = random.random((2, 12, 3))
    features = random.normal(size=(12, 5))
    weights = random.integers(3, size=(12, 3)).astype(float)
    weights[8:] = 0
    rows = random.permutation(9)

    scores = suggestions.corrected(expected, features, shares, weights)
    fewer = suggestions.corrected(expected[rows], features[rows], shares[rows], weights[rows])

    assert fewer == pytest.approx(scores[rows])
    assert ((scores >= 0) & (scores <= 1)).all()
