from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from apps.evaluation.reports.sections import decimal, p_value, percent
from apps.evaluation.statistics import vocabulary
from apps.evaluation.statistics.estimates import (
    Estimate,
    clustered_proportion,
    correlation,
    mean,
    proportion,
)
from apps.evaluation.statistics.likeness import concordance, table_one_row, thinned
from apps.evaluation.statistics.significance import Differences, compare, sign_flip_p, z_test
from apps.evaluation.statistics.spread import gini, spread
from apps.evaluation.statistics.vocabulary import Typed
from apps.evaluation.statistics.weights import fit_and_validate
from apps.search.scoring.weights import PAPER_WEIGHTS
from tests.evaluation import simulated


def test_the_first_papers_counts_give_its_figures():
    predicted, random = proportion(652, 954), proportion(377, 954)
    assert (decimal(predicted.value), decimal(random.value)) == ("0.683", "0.395")
    assert (predicted.low, predicted.high) == pytest.approx((0.6532, 0.7122), abs=1e-4)
    z, p = z_test((652, 954), (377, 954))
    assert (round(z, 2), p_value(p)) == (12.63, "< 0.001")


def test_the_second_papers_table_1_comes_out_as_printed():
    printed = [(3, 2, 3), (3, 2, 3), (6, 1, 1), (2, 3, 3)]
    sets = [[-10] * near + [15] * middling + [15.1] * far for near, middling, far in printed]
    assert list(map(table_one_row, sets)) == printed
    totals = table_one_row(np.concatenate(sets))
    assert [percent(proportion(n, 32).value) for n in totals] == ["44%", "25%", "31%"]


@pytest.mark.parametrize(("people", "methods"), [(8, 2), (30, 2), (58, 5)])
def test_about_95_percent_of_null_studies_show_no_difference(people, methods):
    random = np.random.default_rng(people)
    studies = [simulated.sessions(random, people, np.zeros(methods)) for _ in range(400)]
    assert 0.93 <= np.mean([not simulated.shows_a_difference(*s) for s in studies]) <= 0.985
    if people > 8:  # Which is why the papers' test is not the only one.
        assert np.mean([simulated.z_test_shows_a_difference(*s) for s in studies]) > 0.1


def test_a_planted_winner_is_found():
    random, merits = np.random.default_rng(1), np.array([1.2, 0, 0, 0, -0.5])
    studies = [simulated.sessions(random, 58, merits) for _ in range(40)]
    assert np.mean([simulated.first_wins(*study) for study in studies]) >= 0.9


def test_the_answers_said_to_be_needed_give_about_the_promised_power():
    random, merits = np.random.default_rng(2), np.array([0.35, 0])
    ticks, sizes = simulated.sessions(random, 4000, merits)
    totals = ticks[:, 0] - ticks[:, 1]
    # A pilot of 12 that has the whole population's mean and spread.
    residuals = totals - totals.sum() / sizes.sum() * sizes
    pilot = totals.mean() + np.resize([1, -1], 12) * residuals.std() * (11 / 12) ** 0.5
    result = compare({"": Differences(pilot, [10] * 12)})[""]
    assert not result.is_significant
    people = 12 + result.answers_needed // 10
    studies = [simulated.sessions(random, people, merits) for _ in range(200)]
    assert 0.7 <= np.mean([simulated.first_wins(*study) for study in studies]) <= 0.9


def test_an_interval_that_allows_for_repeated_answers_covers_the_truth():
    random = np.random.default_rng(3)
    ticks, sizes = simulated.sessions(random, 50_000, np.zeros(1))
    truth, studies = ticks.sum() / sizes.sum(), np.arange(400 * 15).reshape(400, 15)
    found = [clustered_proportion(ticks[people, 0], sizes[people]) for people in studies]
    assert 0.92 <= np.mean([e.low <= truth <= e.high for e in found]) <= 0.985


@pytest.mark.parametrize(("pairs", "within"), [(32, 10), (200, 4)])
def test_planted_weights_are_recovered(pairs, within):
    rated = simulated.rated_pairs(np.random.default_rng(4), simulated.PLANTED_WEIGHTS, pairs)
    fit = fit_and_validate(rated, PAPER_WEIGHTS)
    assert fit.weights == pytest.approx(simulated.PLANTED_WEIGHTS, abs=within)
    assert fit.is_better


def test_weights_that_are_right_already_are_not_beaten():
    rated = simulated.rated_pairs(np.random.default_rng(5), PAPER_WEIGHTS, 32)
    assert not fit_and_validate(rated, PAPER_WEIGHTS).is_better


def test_a_category_that_no_pair_has_keeps_its_weight():
    rated = simulated.rated_pairs(np.random.default_rng(6), {"genre": 3, "instrument": 1}, 80)
    weights = fit_and_validate(rated, PAPER_WEIGHTS).weights
    assert weights["artist"] == 61
    assert weights["genre"] / weights["instrument"] == pytest.approx(3, rel=0.3)


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=8))
def test_the_sign_flip_test_is_scipys_exact_permutation_test(totals):
    expected = stats.permutation_test([totals], np.sum, permutation_type="samples").pvalue
    assert sign_flip_p(totals) == pytest.approx(expected)


def test_fractions_and_crowds_get_the_same_test():
    totals = np.random.default_rng(7).normal(0.08, 1, 501)
    assert sign_flip_p(totals) == pytest.approx(sign_flip_p(totals[:500]), abs=0.05)
    assert sign_flip_p([0.1, 0.25, 0.3, 0.7, 0.01, 0.4]) == pytest.approx(2 / 64)


def test_too_little_data_gives_nothing_rather_than_nonsense():
    assert proportion(0, 0) is mean([]) is clustered_proportion([], []) is None
    assert mean([4, 6]) == mean([5, 5, 5]) == Estimate(5)
    assert z_test((0, 0), (0, 0)) is z_test((3, 4), (0, 4)) is z_test((90, 90), (90, 90)) is None
    assert correlation([1, 2, 3], [1, 2, 4]) is correlation([1] * 9, range(9)) is None
    assert fit_and_validate([], PAPER_WEIGHTS) is None
    few, alike = compare(
        {1: Differences([9] * 5, [9] * 5), 2: Differences([0] * 9, [9] * 9)}
    ).values()
    assert (few.p, few.is_significant) == (None, False)
    assert (alike.p, alike.answers_needed) == (1, None)
    assert clustered_proportion([9] * 4, [9] * 4).low < 0.5


def test_concordance_counts_pairs_in_the_systems_order():
    assert concordance([10, 40, 90], [0, 50, 60]) == 3
    assert concordance([10, 40, 90], [60, 60, 0]) == -2


def test_thinning_keeps_a_share_of_the_matches():
    words = {"genre": {"pop": 600, "rock": 400}}
    assert thinned(words, 1, Random(0)) == words
    assert thinned(words, 0, Random(0)) == {}
    assert thinned(words, 0.25, Random(0))["genre"] == pytest.approx(
        {"pop": 150, "rock": 100}, rel=0.2
    )


def test_the_measures_of_a_players_words():
    typed = [Typed(1, "rock"), Typed(2, "rock"), Typed(2, "harp"), Typed(3, "reel")]
    assert vocabulary.variety(typed) == pytest.approx(5 / 6)
    assert vocabulary.stock_words(typed) == ["rock"]
    assert vocabulary.stock_words(typed[1:]) == []
    assert vocabulary.stock_share(typed, ["rock"]) == 0.5
    assert vocabulary.stock_reach(typed, ["rock"]) == pytest.approx(2 / 3)
    assert vocabulary.variety(typed[:1]) is vocabulary.stock_share([], []) is None


def test_partners_of_an_erased_player_stay_in_one_circle():
    assert vocabulary.circles({1: [9], 2: [9], 3: [4], 4: []}) == [{1, 2}, {3, 4}]


def test_the_spread_of_lists_over_a_catalogue():
    musicians = {1: {7}, 2: {7}, 3: {8}, 4: {9}}
    found = spread([[1, 2], [1, 3], []], {pk: frozenset(m) for pk, m in musicians.items()})
    assert (found.places_served, found.tracks_used, found.musicians_used) == (2 / 3, 3 / 4, 2 / 3)
    assert (found.within_lists, found.between_lists) == (0.5, 0.5)
    assert (found.gini, found.few_musicians) == (0.5, [7, 8])
    assert (gini([2, 2, 2]), gini([0, 0, 0, 5]), gini([])) == (0, 0.75, None)
    assert spread([[]], {1: frozenset()}).few_musicians_share is None
