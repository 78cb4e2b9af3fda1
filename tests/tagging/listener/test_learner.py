import io
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score

from apps.tagging.taggers.base import Labels
from apps.tagging.taggers.listener import regression
from apps.tagging.taggers.listener.calibration import DEFAULT_CURVE, fit_curve
from apps.tagging.taggers.listener.corrections import ALIKE
from apps.tagging.taggers.listener.learner import ListenerModel, learn
from apps.tagging.taggers.listener.prior import RECIPES
from apps.tagging.taggers.listener.regression import REACH, Regression
from apps.tagging.taggers.listener_vector import NAMES

seeds = st.integers(0, 2**32)
WORDS = ["Calm", "Sad", "Festive"]


def tracks(count, seed=0):
    """Vectors that vary in a few directions, and about as widely as those of real music."""
    directions = np.random.default_rng(0).normal(0, 0.3, (6, len(NAMES)))
    return (np.random.default_rng(seed).normal(size=(count, 6)) @ directions).astype(np.float32)


def labels(words, shares, taggers=10):
    shares = np.array(shares, np.float32).reshape(len(shares), len(words))
    return Labels(words, shares, np.broadcast_to(np.float32(taggers), shares.shape))


def random_labels(count, seed):
    random = np.random.default_rng(seed)
    taggers = random.choice([0, 1, 3, 10, 50], (count, len(WORDS)))
    return labels(WORDS, random.binomial(taggers, 0.3) / np.maximum(taggers, 1), taggers)


def untrained(words):
    return learn(tracks(0), labels(words, []))


@settings(max_examples=20)
@given(seeds)
def test_the_regression_is_kernel_ridge_and_holds_out_exactly(seed):
    random = np.random.default_rng(seed)
    vectors, targets = tracks(12, seed), random.normal(size=(12, 3))
    weights = random.choice([0, 0.2, 1, 2], targets.shape)
    kernel = np.exp(-cdist(vectors, vectors) / REACH)

    def reference(weights):
        ridge = KernelRidge(alpha=0.5, kernel="precomputed")
        return ridge.fit(kernel, targets[:, 1], weights).predict(kernel)

    solution = Regression(vectors, targets, weights).solve(1, penalty=0.5)

    np.testing.assert_allclose(kernel @ solution.coefficients, reference(weights[:, 1]), atol=1e-4)
    without_first = reference(weights[:, 1] * (np.arange(12) > 0))
    assert solution.held_out[0] == pytest.approx(without_first[0], abs=1e-4)


@settings(max_examples=20)
@given(seeds, st.integers(0, 30))
def test_the_order_of_tracks_does_not_change_the_model(seed, count):
    vectors, known = tracks(count, seed), random_labels(count, seed)
    vectors[::3] = vectors[:1]  # The same recording, with different labels.
    order = np.random.default_rng(seed).permutation(count)

    first = learn(vectors, known)
    second = learn(vectors[order], Labels(WORDS, known.shares[order], known.weights[order]))

    np.testing.assert_equal(first.to_arrays(), second.to_arrays())


@settings(max_examples=20)
@given(seeds, st.integers(0, 30))
def test_a_saved_model_gives_each_track_the_same_probabilities_alone(seed, count):
    model, library = learn(tracks(count, seed), random_labels(count, seed)), tracks(5, 1)
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **model.to_arrays())
    file.seek(0)

    loaded = ListenerModel.from_arrays(np.load(file))

    alone = np.vstack([loaded.predict(vector[None]) for vector in library])
    assert loaded.words == model.words
    assert ((alone >= 0) & (alone <= 1)).all()
    np.testing.assert_allclose(alone, model.predict(library), atol=1e-5)


def test_with_no_labels_it_knows_the_24_words_and_no_other():
    model = untrained([*RECIPES, "Festive"])

    assert model.words == list(RECIPES)
    assert model.predict(tracks(1)).shape == (1, 24)
    assert model.predict(tracks(0)).shape == (0, 24)


def test_an_empty_vocabulary_predicts_nothing():
    assert learn(tracks(3), labels([], [[]] * 3)).predict(tracks(2)).shape == (2, 0)


def test_unknown_labels_teach_nothing():
    known = labels(["Calm", "Sad"], [[1, np.nan]] * 30, [[10, 0]] * 30)

    sad = learn(tracks(30), known).predict(tracks(9, 1))[:, 1]

    np.testing.assert_array_equal(sad, untrained(["Sad"]).predict(tracks(9, 1))[:, 0])


def test_a_word_that_nobody_chooses_fades():
    model = learn(tracks(200), labels(WORDS, np.zeros((200, 3))))

    assert (model.predict(tracks(200, 1)) < model.threshold).all()


def test_many_copies_of_one_recording_are_learnt_from():
    copies = tracks(1).repeat(300, axis=0)

    model = learn(copies, labels(["Festive"], np.ones(300)))

    assert model.predict(copies[:1]).item() > model.threshold


@pytest.mark.parametrize("landmarks", [40, 1000])
def test_an_added_word_is_learnt_from_decisions(monkeypatch, landmarks):
    monkeypatch.setattr(regression, "LANDMARKS", landmarks)
    monkeypatch.setattr(regression, "BATCH", max(landmarks, 64))
    train, test = tracks(200), tracks(300, 1)

    model = learn(train, labels(["Festive"], train[:, 0] > 0.3))

    assert np.mean((model.predict(test)[:, 0] >= model.threshold) == (test[:, 0] > 0.3)) > 0.85


def test_one_judgement_a_track_is_enough_to_learn_from():
    train, test = tracks(400), tracks(300, 1)
    chosen = np.random.default_rng(0).random(400) < expit(2 * train[:, 0] - 1)

    model = learn(train, labels(["Festive"], chosen, taggers=1))

    assert roc_auc_score(test[:, 0] > 0, model.predict(test)[:, 0]) > 0.9


def test_a_correction_moves_similar_tracks_most():
    corrected, others = tracks(1), tracks(200, 1)
    library = np.vstack([corrected + 0.02, others])

    before = untrained(["Sad"]).predict(library)[:, 0]
    after = learn(corrected, labels(["Sad"], [1])).predict(library)[:, 0]

    rises = np.log(after / (1 - after)) - np.log(before / (1 - before))
    assert rises[0] == rises.max() > 1
    assert np.median(rises) == 0


@settings(max_examples=20)
@given(seeds, st.integers(1, 60))
def test_corrections_alone_leave_unlike_tracks_alone(seed, count):
    corrected, library = tracks(count, seed), tracks(100, seed + 1)
    predicted = untrained(["Sad"]).predict(corrected) >= 0.5
    is_unlike = np.exp(-cdist(library, corrected) / REACH).max(axis=1) < ALIKE

    after = learn(corrected, labels(["Sad"], ~predicted)).predict(library)

    np.testing.assert_array_equal(after[is_unlike], untrained(["Sad"]).predict(library)[is_unlike])


def test_votes_that_differ_from_the_prior_beyond_chance_move_a_words_level():
    train, test = tracks(320), tracks(300, 1)
    chosen = np.random.default_rng(0).random(320) < 0.6

    model = learn(train, labels(["Sad"], chosen, taggers=1))

    assert (untrained(["Sad"]).predict(test) >= 0.5).mean() < 0.3
    assert (model.predict(test) >= 0.5).mean() > 0.9


def test_a_model_file_from_before_0_3_0_predicts_as_it_did():
    model = learn(tracks(30), labels(["Sad"], np.linspace(0.1, 0.9, 30)))
    arrays = {name: array for name, array in model.to_arrays().items() if name != "pulls"}

    loaded = ListenerModel.from_arrays(arrays)

    np.testing.assert_array_equal(loaded.predict(tracks(9, 1)), model.predict(tracks(9, 1)))


def test_memory_grows_with_the_vectors_and_not_with_their_similarities(monkeypatch):
    monkeypatch.setattr(regression, "LANDMARKS", 400)
    vectors, known = tracks(30_000), labels(["Calm"], np.arange(30_000) % 2)

    tracemalloc.start()
    model = learn(vectors, known)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert len(model.landmarks) == 400
    assert peak_bytes < len(vectors) * 400 * 8


def test_calibration_finds_the_true_curve():
    random = np.random.default_rng(0)
    expected = random.uniform(0, 0.6, 20_000)
    agreed = random.random(len(expected)) < expit(7 * (expected - 0.3) + 1)

    curve = fit_curve(expected, agreed.astype(float), np.full(len(expected), 10))

    assert curve == pytest.approx((7, 1), rel=0.06)


def test_lone_judgements_leave_the_curve_alone():
    assert fit_curve(np.linspace(0, 1, 50), np.ones(50), np.ones(50)) == DEFAULT_CURVE


def test_corrections_alone_never_turn_the_curve_over():
    expected = np.linspace(0, 0.6, 2000)

    slope, _ = fit_curve(expected, (expected < 0.3).astype(float), np.full(2000, 10))

    assert slope > 0
