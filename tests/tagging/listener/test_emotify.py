"""The whole tagger against real listeners, on artists whom it has not heard."""

import csv
import hashlib

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from apps.jobs.progress import Progress
from apps.recommendations.answers import answers_for
from apps.recommendations.models import Method
from apps.recommendations.wishes import NO_WISHES
from apps.tagging.autotag.labelled_folder import labels_of, read_labelled_folder
from apps.tagging.models import Prediction, Tag
from apps.tagging.taggers.base import Labels
from apps.tagging.taggers.listener.prior import RECIPES
from benchmarks.baselines import listener_fit
from benchmarks.listener_common import some
from tests.factories import make_place, make_track, predict


class Emotify:
    def __init__(self, folder, tagger):
        def read(sheet):
            return read_labelled_folder(folder / "audio", folder / sheet, Progress())

        files = read("labels.csv")
        self.tagger, self.labels = tagger, labels_of(read("votes.csv"))
        self.agreed = self.labels.shares >= np.float32(0.3)
        self.folds = np.array([file.fold for file in files])
        self.analyses = [tagger.analyse(file.path) for file in files]
        self.vectors = np.array([analysis.vector for analysis in self.analyses])
        sheet = csv.DictReader((folder / "tracks.csv").read_text("utf-8").splitlines())
        row_of = {folder / row["file"]: row for row in sheet}
        self.rows = [row_of[file.path] for file in files]
        self.genres = np.array([row["genre"] for row in self.rows])

    def held_out(self, count, labels=None):
        labels, random = labels or self.labels, np.random.default_rng(0)
        probabilities = np.empty_like(labels.shares)
        for fold in np.unique(self.folds):
            test = self.folds == fold
            train = random.permutation(np.flatnonzero(~test))[:count]
            known = Labels(labels.words, labels.shares[train], labels.weights[train])
            model = self.tagger.fit(self.vectors[train], known)
            probabilities[test] = model.predict(self.vectors[test])
        return probabilities

    def in_all_24_words(self):
        """Return the labels, with the words that were never offered as unknown."""
        others = [word for word in RECIPES if word not in self.labels.words]
        shares, weights = np.pad(
            [self.labels.shares, self.labels.weights], [(0, 0), (0, 0), (0, 16)]
        )
        return Labels([*self.labels.words, *others], shares, weights)


@pytest.fixture(scope="module")
def emotify(sample_data, tagger):
    return Emotify(sample_data / "emotify", tagger)


@pytest.mark.parametrize(("count", "required"), [(0, 0.78), (60, 0.79), (320, 0.82)])
def test_it_is_accurate_and_calibrated(emotify, count, required):
    probabilities = emotify.held_out(count)

    assert roc_auc_score(emotify.agreed, probabilities) > required
    fifths = (probabilities * 5).astype(int)
    for fifth in range(5):
        chosen = fifths == fifth
        assert emotify.agreed[chosen].mean() == pytest.approx(
            probabilities[chosen].mean(), abs=0.08
        )


def test_one_noisy_judgement_a_track_does_no_harm(emotify):
    words, shares = emotify.labels.words, emotify.labels.shares
    chosen = (np.random.default_rng(0).random(shares.shape) < shares).astype(np.float32)

    learnt = emotify.held_out(320, Labels(words, chosen, np.ones_like(chosen)))

    assert roc_auc_score(emotify.agreed, learnt) > roc_auc_score(
        emotify.agreed, emotify.held_out(0)
    )


@pytest.mark.parametrize("count", [0, 320])
def test_varied_music_gets_about_five_tags_and_every_word_is_used(emotify, count):
    tags = emotify.held_out(count, emotify.in_all_24_words()) >= 0.5

    assert tags.sum(axis=1).mean() == pytest.approx(5, abs=0.5)
    assert 0.05 < tags.mean(axis=0).min() < tags.mean(axis=0).max() < 0.5


def test_opposed_words_seldom_meet(emotify):
    labels = emotify.in_all_24_words()
    tags = dict(zip(labels.words, emotify.held_out(0, labels).T >= 0.5, strict=True))

    for pair in ["Sad Bouncy", "Calm Energetic", "Ancient Modern", "Bright Dark", "Cold Warm"]:
        first, second = pair.split()
        assert np.mean(tags[first] & tags[second]) < 0.02, pair


def decided(emotify, word, rows, answers):
    """Return which tracks have a word after a curator's answers for some of them."""
    shares = np.broadcast_to(np.float32(answers), len(rows))[:, None]
    labels = Labels([word], shares, np.full_like(shares, 10))
    model = emotify.tagger.fit(emotify.vectors[rows], labels)
    return model.predict(emotify.vectors)[:, 0] >= model.threshold


def test_a_few_refusals_do_not_wipe_a_word_out(emotify):
    column = emotify.labels.words.index("Calm")
    before = emotify.held_out(0)[:, column] >= 0.5
    mistakes = np.flatnonzero(before & ~emotify.agreed[:, column])[::4]

    after = decided(emotify, "Calm", mistakes, False)

    assert before.sum() / 2 < after.sum() < before.sum()


@pytest.mark.parametrize("word", ["Bright", "Courtly"])
def test_ticks_alone_spread_to_similar_music_and_not_to_the_whole_library(emotify, word):
    is_classical = emotify.genres == "Classical"

    tagged = decided(emotify, word, np.flatnonzero(is_classical)[::5], True)

    assert tagged[is_classical].mean() > 0.5
    assert tagged[~is_classical].mean() < 0.5


def test_all_of_it_is_music_and_most_genres_are_right(emotify):
    suggested = np.array([analysis.genre for analysis in emotify.analyses])

    assert {analysis.sound for analysis in emotify.analyses} == {"music"}
    assert np.mean(suggested == emotify.genres) > 0.6


@pytest.mark.once
def test_listeners_agree_with_the_lists_and_the_lists_differ(emotify, sample_data, db):
    """The whole way from audio to `curated`, with no votes, as benchmarks.listener_fit takes it."""
    model = emotify.tagger.fit(emotify.vectors[:0], some(emotify.in_all_24_words(), slice(0)))
    keys = [Tag.objects.get(name=word).pk for word in model.words]
    for row, chances in zip(emotify.rows, model.predict(emotify.vectors).tolist(), strict=True):
        path = sample_data / "emotify" / row["file"]
        audio_hash = hashlib.sha256(path.read_bytes()).hexdigest()
        Prediction.objects.create(
            track=make_track(path.name, row["composer"], row["artist"], audio_hash=audio_hash),
            probabilities=dict(zip(keys, chances, strict=True)),
            predicted=[key for key, chance in zip(keys, chances, strict=True) if chance >= 0.5],
        )
    sheet = csv.DictReader((sample_data / "places/moods.csv").read_text("utf-8").splitlines())
    moods = {row["name"]: row["tags"].split(";") for row in sheet}
    places = [make_place(name, " ".join(tags)) for name, tags in moods.items()]
    castles = [make_place(f"Castle {number}") for number in range(300)]
    for castle in castles:
        predict(castle, "Ancient Strong Heavy Dark")
    judged = listener_fit.emotify(sample_data / "emotify/labels.csv")

    def lists_of(places):
        answers = answers_for([place.pk for place in places], Method.CURATED, 10, NO_WISHES)
        return [[result.track.title for result in answer.results] for answer in answers]

    lists, tags = lists_of(places), list(moods.values())
    assert listener_fit.fit(lists, tags, judged, 1) >= 0.95
    assert listener_fit.fit(lists, tags, judged, 10) >= 0.80
    openers, commonest = listener_fit.variety(lists)
    assert openers >= 80
    assert commonest <= 0.06

    lists = lists_of(castles)
    assert listener_fit.fit(lists, [["Strong"]] * len(lists), judged, 10) >= 0.95
    assert listener_fit.variety(lists)[0] >= 10
