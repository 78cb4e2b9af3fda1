from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from apps.recommendations.scoring import borda, feedback
from apps.recommendations.scoring.borda import Ballot, Count
from apps.recommendations.scoring.groups import Credits, Groups, ProfileGroups
from apps.recommendations.scoring.order import best_first, leaning, varied
from apps.recommendations.scoring.tag_match import TagSpace
from benchmarks.baselines import plain_ranking

profiles = arrays(bool, st.tuples(st.integers(2, 30), st.just(6)))
score_lists = st.lists(st.sampled_from([0, 0.1, 0.5, 0.7, 2]), max_size=300).map(np.array)


def credits_of(tracks, musician_count=40):
    pairs = [(row, musician) for row, musicians in enumerate(tracks) for musician in musicians]
    return Credits.of(*np.array(pairs, int).reshape(-1, 2).T, len(tracks), musician_count)


def similarity(place, tracks, places=None):
    space = TagSpace(ProfileGroups.of(tracks), place[None] if places is None else places)
    return space.similarity(place)[space.groups.of_track]


def borda_points(scores):
    groups = Groups.of(np.unique_inverse(scores).inverse_indices)
    return Ballot(scores[groups.first_tracks()].astype(float), groups).points(
        np.arange(len(scores))
    )


def count(place, space, related, credits, facts=0.5):
    feeling = Ballot(space.similarity(place), space.groups)
    return Count(
        [(feeling, 2 - 2 * facts), (Ballot(credits.best(related), credits.alike), 2 * facts)]
    )


def random_case(seed):
    random = np.random.default_rng(seed)
    tracks, places = random.random((300, 24)) < 0.15, random.random((20, 24)) < 0.2
    related = random.random(40).round(1) * (random.random(40) < random.random())
    credits = [tuple(random.choice(40, random.integers(3))) for _ in tracks]
    return random, tracks, places, related, credits


def test_equation_1_worked_by_hand():
    # Four items. The tags are on 3, 2, 1 and 2 of them.
    place = np.array([1, 1, 1, 0], bool)
    tracks = np.array([[1, 1, 0, 0], [1, 0, 0, 1], [0, 0, 0, 1]], bool)
    first = (log(3 / 4) + log(2 / 4)) / (log(3 / 4) + log(2 / 4) + log(1 / 4))
    second = log(3 / 4) / (log(3 / 4) + log(2 / 4) + log(1 / 4) + log(2 / 4))
    assert (round(first, 4), round(second, 4)) == (0.4144, 0.0940)
    assert similarity(place, tracks) == pytest.approx([first, second, 0])


def test_a_tag_on_every_item_weighs_nothing_and_zero_over_zero_is_zero():
    tracks = np.array([[1, 0], [1, 1]], bool)
    assert similarity(np.array([1, 0], bool), tracks).tolist() == [0, 0]


def test_an_item_without_tags_changes_no_weight():
    place, tracks = np.array([1, 1, 0], bool), np.array([[1, 0, 0], [0, 1, 1], [0, 0, 0]], bool)
    assert similarity(place, tracks)[:2].tolist() == similarity(place, tracks[:2]).tolist()


def test_borda_worked_by_hand():
    # N = 4. The positions are 1, 2.5, 2.5, none and 4.
    points = borda_points(np.array([0.9, 0.5, 0.5, 0, 0.1]))
    assert points.tolist() == [4 / 4, 2.5 / 4, 2.5 / 4, 0, 1 / 4]


def test_the_combined_score_worked_by_hand():
    place = np.array([1, 1, 0], bool)
    tracks = np.array([[1, 1, 0], [1, 0, 1], [0, 0, 1]], bool)  # By tags: first, second, unranked.
    credits = credits_of([(0,), (0, 1), (1, 2)])  # By knowledge: third, second, first.
    space = TagSpace(ProfileGroups.of(tracks), place[None])
    scores = count(place, space, np.array([0.1, 0.2, 0.9]), credits).points(np.arange(3))
    assert scores == pytest.approx([2 / 2 + 1 / 3, 1 / 2 + 2 / 3, 0 + 3 / 3])


@given(profiles)
def test_similarity_is_bounded_and_symmetric(items):
    space = TagSpace(ProfileGroups.of(items), items[:0])
    table = np.array([space.similarity(item)[space.groups.of_track] for item in items])
    assert ((table >= 0) & (table <= 1)).all()
    assert table == pytest.approx(table.T)
    assert table.diagonal().tolist() == (items @ space.weights > 0).tolist()


@given(score_lists)
def test_borda_of_groups_equals_borda_of_every_track(scores):
    assert borda_points(scores) == pytest.approx(plain_ranking.borda_points(scores))


@pytest.mark.parametrize("seed", range(20))
def test_combined_agrees_with_the_plain_way_in_any_order(seed):
    random, tracks, places, related, credits = random_case(seed)

    def combined(order):
        space = TagSpace(ProfileGroups.of(tracks[order]), places)
        groups = credits_of([credits[track] for track in order])
        return count(places[0], space, related, groups).points(np.arange(300)), space.weights

    ours, weights = combined(np.arange(300))
    knowledge = np.array([max(related[list(musicians)], default=0) for musicians in credits])
    assert ours == pytest.approx(plain_ranking.combined(places[0], tracks, weights, knowledge))
    assert 0 <= ours.min() <= ours.max() <= 2
    order = random.permutation(300)
    assert combined(order)[0].tolist() == ours[order].tolist()


@pytest.mark.parametrize("seed", range(40))
def test_reading_only_the_heads_gives_the_order_of_a_full_sort(seed, monkeypatch):
    monkeypatch.setattr(borda, "DEPTH_PER_ROOT", 1 + seed % 3)
    random, tracks, places, related, credits = random_case(seed)
    space, everyone = TagSpace(ProfileGroups.of(tracks), places), np.arange(300)
    counted = count(places[0], space, related, credits_of(credits), random.choice([0.1, 0.5, 0.8]))
    kept = random.random(300) < 0.7
    points = counted.points(everyone)
    assert list(counted.best_first(kept.take)) == list(best_first(points * kept))


@given(st.lists(st.booleans(), max_size=40))
def test_a_lean_loses_no_track_and_never_demotes_a_favourite(is_favourite):
    favourites = [track for track, flag in enumerate(is_favourite) if flag]
    order = list(leaning(iter(favourites), iter(range(len(is_favourite)))))
    assert sorted(order) == list(range(len(is_favourite)))
    assert all(order.index(track) <= track for track in favourites)
    assert sum(is_favourite[track] for track in order[:9]) >= min(len(favourites), 6)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 10**6)).filter(any), max_size=200))
def test_feedback_is_bounded_and_needs_several_callers(votes):
    shift = feedback.shift(votes)
    assert abs(shift) <= (feedback.MAX_SHIFT if len(votes) >= feedback.MIN_CALLERS else 0)
    assert feedback.shift([(no, yes) for yes, no in votes]) == -shift
    assert feedback.shift([(10 * yes, 10 * no) for yes, no in votes]) == shift


@given(score_lists)
def test_best_first_is_a_stable_sort_of_the_positive_scores(scores):
    expected = sorted(np.flatnonzero(scores), key=lambda index: -scores[index])
    assert list(best_first(scores)) == expected


def test_variety_worked_by_hand():
    credits = [(0,)] * 4 + [(musician,) for musician in range(1, 10)]
    assert list(varied(range(13), credits.__getitem__)) == [0, 1, *range(4, 12), 2, 3, 12]


@given(st.lists(st.sets(st.integers(0, 7), max_size=2).map(tuple), max_size=40))
def test_variety_always_takes_the_best_track_that_the_rule_allows(credits):
    order = list(varied(range(len(credits)), credits.__getitem__))
    assert sorted(order) == list(range(len(credits)))
    for position, track in enumerate(order):
        heard = Counter(m for t in order[max(position - 9, 0) : position] for m in credits[t])
        allowed = [t for t in order[position:] if all(heard[m] < 2 for m in credits[t])]
        assert track == min(allowed or order[position:])
