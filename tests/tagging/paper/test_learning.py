import numpy as np
import pytest
import skops.io
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.autotag.evaluation import evaluate
from apps.tagging.autotag.labelled_folder import read_labelled_folder
from apps.tagging.taggers.base import Labels
from apps.tagging.taggers.paper import PaperTagger
from apps.tagging.taggers.paper.forests import Forests
from apps.tagging.taggers.thresholds import threshold_for_size

seeds = st.integers(0, 2**16)


def vectors_of(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 6)).astype(np.float32)


def labels_of(**columns):
    """NaN is unknown."""
    shares = np.column_stack(list(columns.values())).astype(np.float32)
    return Labels(list(columns), np.nan_to_num(shares), np.isfinite(shares).astype(np.float32))


@settings(max_examples=5)
@given(seed=seeds, count=st.integers(2, 40))
def test_the_order_of_the_examples_changes_nothing(seed, count):
    vectors = vectors_of(count, seed)
    calm = np.linspace(0, 1, count)
    order = np.random.default_rng(seed).permutation(count)

    probabilities = PaperTagger().fit(vectors, labels_of(Calm=calm)).predict(vectors)
    shuffled = PaperTagger().fit(vectors[order], labels_of(Calm=calm[order])).predict(vectors)

    assert np.array_equal(probabilities, shuffled)
    assert 0 <= probabilities.min() <= probabilities.max() <= 1


def test_a_model_survives_saving_without_pickle(tmp_path):
    vectors = vectors_of(30)
    model = PaperTagger().fit(vectors, labels_of(Calm=vectors[:, 0] > 0))
    np.savez(tmp_path / "model.npz", allow_pickle=False, **model.to_arrays())

    with np.load(tmp_path / "model.npz") as arrays:
        loaded = PaperTagger().load(arrays)

    assert (loaded.words, loaded.threshold) == (["Calm"], 0.4)
    assert np.array_equal(loaded.predict(vectors), model.predict(vectors))
    assert loaded.predict(vectors[:0]).shape == (0, 1)


def test_a_file_with_a_function_or_a_damaged_tree_is_refused(monkeypatch):
    monkeypatch.setattr("apps.tagging.taggers.paper.forests.TREES", 2)
    vectors = vectors_of(30)
    model = PaperTagger().fit(vectors, labels_of(Calm=vectors[:, 0] > 0))
    model.forests[0][0].tree_.children_right[0] = 10**6
    damaged = model.to_arrays()
    with_function = damaged | {"forests": np.frombuffer(skops.io.dumps([print]), np.uint8)}

    with pytest.raises(ValueError, match="damaged"):
        Forests.from_arrays(damaged)
    with pytest.raises(ValueError, match="no forests"):
        Forests.from_arrays(with_function)


def test_an_unknown_label_does_not_count_against_a_word():
    vectors = vectors_of(400)
    calm = np.where(np.arange(400) < 60, vectors[:, 0] > 0, np.nan)

    model = PaperTagger().fit(vectors, labels_of(Calm=calm))

    assert model.predict(vectors[vectors[:, 0] > 0.5]).min() > 0.9


def test_a_word_nobody_chose_is_never_given_and_one_nobody_refused_is_not_learnt():
    vectors = vectors_of(5)

    model = PaperTagger().fit(
        vectors, labels_of(Never=[0] * 5, Always=[1] * 5, Unknown=[np.nan] * 5)
    )

    assert model.words == ["Never"]
    assert not model.predict(vectors).any()


@pytest.mark.parametrize("calm", [[], [np.nan], [1, 1]])
def test_with_nothing_to_learn_it_says_what_it_needs(calm):
    with pytest.raises(ExpectedError, match="import_tags"):
        PaperTagger().fit(vectors_of(len(calm)), labels_of(Calm=calm))


@pytest.mark.parametrize(("size", "expected"), [(0.1, 0.9), (1, 0.7), (1.5, 0.4), (9, 0.2)])
def test_the_threshold_for_a_profile_size_worked_by_hand(size, expected):
    probabilities = np.array([[0.9, 0.4, 0.0], [0.7, 0.2, 0.2]])

    assert threshold_for_size(probabilities, size) == expected


@given(seed=seeds, size=st.floats(0.5, 6))
def test_no_other_threshold_comes_nearer_to_the_profile_size(seed, size):
    probabilities = np.random.default_rng(seed).random((7, 6)).round(1)

    def miss(threshold):
        return abs((probabilities >= threshold).sum(axis=1).mean() - size)

    best = min(map(miss, probabilities[probabilities > 0]))
    assert miss(threshold_for_size(probabilities, size)) == pytest.approx(best)


@pytest.mark.slow
def test_it_does_as_well_on_emotify_as_the_plain_implementation(sample_data):
    emotify = sample_data / "emotify"
    files = read_labelled_folder(emotify / "audio", emotify / "labels.csv", Progress())

    evaluation = evaluate(PaperTagger(), files, Progress())

    assert (evaluation.tracks, len(evaluation.tags)) == (400, 8)
    assert evaluation.method == "the sheet's 5 folds"
    assert evaluation.macro_roc_auc > 0.737
