"""The mathematics of `curated`."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.knowledge.spreading.strengths import Tied, Ties
from apps.recommendations.openers import distinct
from apps.recommendations.scoring.curated import (
    MAX_EQUALS,
    Scoring,
    draw,
    equal_from,
    feelings,
    leaned,
    seeds,
)
from apps.recommendations.scoring.mood import (
    Mood,
    MoodSpace,
    track_strengths,
)
from apps.tagging.agreement import Evidence
from tests.recommendations.test_scoring import credits_of

NO_OPPOSITES = np.zeros((6, 6), bool)


def made_up(seed, count, threshold=0.5):
    """Return evidence of every kind on six words, and the probabilities."""
    random = np.random.default_rng(seed)
    shape = count, 6
    probabilities = random.random(shape, np.float32)
    offered = random.integers(12, size=shape) * (random.random(shape) < 0.3)
    curator, demo = random.choice([-1, 0, 1], (2, *shape), p=[0.1, 0.8, 0.1]).astype(np.int8)
    predicted = probabilities >= threshold
    probabilities[random.random(shape) < 0.1] = np.nan
    return Evidence(offered, random.binomial(offered, 0.3), curator, demo, predicted), probabilities


@pytest.mark.parametrize("count", [0, 1, 2, 50])
@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.7])
def test_strengths_side_with_the_best_evidence_and_any_library_gives_finite_scores(
    count, threshold
):
    evidence, probabilities = made_up(count, count, threshold)
    strengths = track_strengths(evidence, probabilities)
    assert (strengths[evidence.best] >= 0).all()
    assert (strengths[~evidence.best] <= 0).all()

    space = MoodSpace.of(strengths, evidence.best, NO_OPPOSITES)
    for mood in map(Mood, np.tril(np.ones((6, 6), np.float32), -1)):
        assert np.isfinite(space.closeness(mood).of(np.arange(count))).all()
        fits = space.fit(mood, np.arange(count))
        assert ((fits >= 0) & (fits <= 1)).all()


def test_probabilities_are_read_against_the_taggers_own_threshold():
    probabilities, nothing = np.float32([[0.1], [0.25], [0.3], [0.45]]), np.zeros((4, 1), np.int8)
    evidence = Evidence(nothing, nothing, nothing, nothing, probabilities >= 0.3)
    strengths = track_strengths(evidence, probabilities).ravel()
    assert strengths == pytest.approx([-1.35, -0.251, 0, 0.647], abs=0.001)


def test_what_a_place_is_not_counts_against_a_track():
    strengths = np.float32([[2, 3, -2], [2, -2, 3], [2, -2, -2], *[[-2, -2, -1.9]] * 9])
    opposed = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]], bool)
    space = MoodSpace.of(strengths, strengths > 0, opposed)
    opposite, lacked, plain = space.closeness(Mood(np.float32([1, 0, 0]))).of(np.arange(3))
    assert opposite < lacked < plain


def test_the_closest_rival_and_its_equals_feel_alike_but_never_too_many():
    closeness = np.float32([2, 1.85, 1.8 - 1.5])
    assert feelings(closeness, equal_from(closeness, 0.1)) == pytest.approx([1, 1, 1 / np.e])
    crowd = np.linspace(1, 2, 1000, dtype=np.float32)
    assert (feelings(crowd, equal_from(crowd, 0.35)) == 1).sum() == MAX_EQUALS


def test_every_track_wins_the_draw_about_as_often():
    tracks = seeds(f"track {number}" for number in range(20))
    wins = np.bincount([draw(tracks, seeds([f"Castle {n}"])).argmax() for n in range(4000)])
    assert 150 < wins.min() < wins.max() < 250


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_a_request_leans_away_from_the_stored_balance(stored, one, other):
    assert [leaned(stored, asked) for asked in (0, 0.5, 1)] == [0, stored, 1]
    assert leaned(0.5, one) == pytest.approx(one)
    assert leaned(stored, min(one, other)) <= leaned(stored, max(one, other))


@pytest.mark.parametrize("seed", range(24))
def test_scoring_the_closest_first_gives_the_order_of_scoring_every_track(seed, monkeypatch):
    random, count = np.random.default_rng(seed), 5000
    evidence, probabilities = made_up(seed, count)
    opposed = NO_OPPOSITES.copy()
    opposed[0, 5] = opposed[5, 0] = True
    space = MoodSpace.of(track_strengths(evidence, probabilities), evidence.best, opposed)
    credits = [
        tuple({*random.integers(900, size=n).tolist()}) for n in random.integers(3, size=count)
    ]

    def tied(size, among):
        return Tied(random.choice(among, size, replace=False), random.random(size))

    strengths = np.float32([1, 0.7, 0.5, 0, 0, 0]) * bool(seed % 8)
    place = {
        "mood": Mood(strengths, suggested=strengths > random.random()),
        "ties": Ties(
            tied(3, 1000), tied(400, 1000), random.random(1000).take, tied(2, count), tied(9, count)
        ),
        "permitted": random.random(count) < random.choice([0.01, 0.9]),
        "balance": random.choice([0, 0.3, 0.5, 0.8, 1]),
        "seed": "Castle",
        "shifts": {int(row): random.uniform(-0.25, 0.25) for row in random.choice(count, 30)},
    }
    library = space, credits_of(credits, 1000), seeds(map(str, range(count)))
    kept = random.random(count) < 0.7
    pinned = np.flatnonzero(random.random(count) < 0.2) if seed % 3 == 0 else None

    def order():
        return list(Scoring(*library, **place).best_first(kept.take, pinned=pinned))

    lazily = order()
    monkeypatch.setattr("apps.recommendations.scoring.mood.FIRST_DEPTH", count)
    monkeypatch.setattr("apps.recommendations.scoring.curated.FIRST_TIED", 10 * count)
    assert lazily == order()
    assert kept[lazily].all()
    assert len(set(lazily)) == len(lazily)


@given(st.lists(st.lists(st.integers(0, 4), unique=True), max_size=5))
def test_as_many_lists_as_possible_get_an_opener_of_their_own(choices):
    openers = distinct(choices)
    assert len(set(openers.values())) == len(openers)
    assert all(track in choices[number] for number, track in openers.items())
    assert len(openers) == max(
        sum(track in its for track, its in zip(order, choices, strict=False))
        for order in permutations(range(5))
    )
