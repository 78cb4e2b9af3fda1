import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.jobs.progress import Progress
from apps.tagging.autotag.comparison import compare
from apps.tagging.taggers.base import Labels
from apps.tagging.taggers.cross_validation import FOLDS, Score, predict_held_out, score, split
from apps.tagging.taggers.paper import PaperTagger


def column(values):
    return np.array(values, np.float32)[:, None]


def calm(shares, weights=None):
    return Labels(["Calm"], column(shares), column(weights or [1] * len(shares)))


@given(st.lists(st.sampled_from("abcdefghijklmnopqrst"), min_size=2, max_size=80))
def test_no_artist_is_in_two_folds(artists):
    folds = split(artists).numbers

    assert len(set(folds)) >= 2
    if len(set(artists)) > 1:
        assert len(set(zip(artists, folds, strict=True))) == len(set(artists))
    assert len(artists) <= 15 or len(set(folds)) <= FOLDS


@pytest.mark.parametrize(
    ("artists", "count", "method"),
    [
        ("", 0, "leaving out one track at a time"),
        ("aabcdefg", 7, "leaving out one artist at a time"),
        ("aaa", 3, "leaving out one track at a time"),
        ("abcdefghijklmnopq", 5, "5 folds by track"),
        ("a" * 30, 5, "5 folds by track"),
        ("abcdefg" * 4, 5, "5 folds by artist"),
    ],
)
def test_the_folds_suit_the_set(artists, count, method):
    folds = split(list(artists))

    assert (len(set(folds.numbers)), folds.method) == (count, method)


def test_scores_worked_by_hand_leave_out_unknown_labels_and_missing_predictions():
    labels = calm([1, 0.29, 0.3, 0, 0, 1], weights=[1, 1, 1, 1, 0, 1])

    scores = score(column([0.9, 0.8, 0.7, 0.1, 1, np.nan]), labels)

    assert scores == {"Calm": Score(0.75, pytest.approx((1 + 2 / 3) / 2), positives=2, tracks=4)}


@pytest.mark.parametrize("shares", [[], [0, 0], [1, 1]])
def test_a_word_without_both_kinds_of_example_has_no_score(shares):
    assert score(column(shares), calm(shares)) == {}


def test_a_tagger_cannot_score_by_remembering_its_examples():
    random = np.random.default_rng(0)
    vectors, labels = random.normal(size=(200, 8)).astype(np.float32), calm([0, 1] * 100)

    held_out = predict_held_out(PaperTagger(), vectors, labels, np.arange(200) // 40, Progress())
    heard = PaperTagger().fit(vectors, labels).predict(vectors)

    assert (
        score(held_out, labels)["Calm"].roc_auc < 0.6 < 0.9 < score(heard, labels)["Calm"].roc_auc
    )


TRUTH = [0, 1] * 50


def test_a_clear_loss_is_worse_and_a_slight_one_is_not():
    def against_perfect(mistakes):
        new = column([1] * 2 * mistakes + TRUTH[2 * mistakes :])
        return compare(new, calm(TRUTH), column(TRUTH), calm(TRUTH))

    assert against_perfect(1).gain == pytest.approx(-0.01)
    assert not against_perfect(1).is_worse
    assert against_perfect(10).is_worse


def test_labels_that_changed_sides_favour_neither_model():
    changed = [1, 0] * 20 + TRUTH[40:]

    assert compare(column(changed), calm(changed), column(TRUTH), calm(TRUTH)).gain == 0


@pytest.mark.parametrize(("earlier_tracks", "is_worse"), [(50, True), (30, False)])
def test_a_loss_on_the_earlier_labels_needs_a_clear_gain_overall(earlier_tracks, is_worse):
    is_earlier = np.arange(100) < earlier_tracks
    old, new = np.where(is_earlier, TRUTH, 0.5), np.where(is_earlier, 0.5, TRUTH)

    comparison = compare(column(new), calm(TRUTH), column(old), calm(TRUTH, is_earlier.tolist()))

    assert comparison.is_worse == is_worse


def test_too_few_labels_cannot_hold_a_model_back():
    few = TRUTH[:20]

    assert compare(1 - column(few), calm(few), column(few), calm(few)) is None
