"""The whole tagger against real listeners, on artists whom it has not heard."""

import csv
import hashlib
import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from apps.jobs.progress import Progress
from apps.recommendations.models import Method
from apps.recommendations.options import DEFAULT_OPTIONS
from apps.recommendations.results import lists_for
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


def test_one_noisy_judgement_a_track_is_worth_having(emotify):
    words, shares = emotify.labels.words, emotify.labels.shares
    draws = (np.random.default_rng(0).random((5, *shares.shape)) < shares).astype(np.float32)

    runs = [emotify.held_out(320, Labels(words, draw, np.ones_like(draw))) for draw in draws]

    learnt = np.mean([roc_auc_score(emotify.agreed, run) for run in runs])
    assert learnt > roc_auc_score(emotify.agreed, emotify.held_out(0)) + 0.012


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


@pytest.mark.parametrize("answers", [[True], [False], [True, False]])
@pytest.mark.parametrize("confirmations", [0, 5])
@pytest.mark.parametrize("genre", ["", "Classical"])
def test_dozens_of_corrections_leave_a_word_about_as_common(emotify, answers, confirmations, genre):
    library = np.flatnonzero(np.char.startswith(emotify.genres, genre))
    random, predicted = np.random.default_rng(0), emotify.held_out(0) >= 0.5
    for word, before, agreed in zip(
        emotify.labels.words, predicted.T, emotify.agreed.T, strict=True
    ):
        rows = random.permutation(library)
        is_right = before[rows] == agreed[rows]
        mistakes = rows[~is_right & np.isin(agreed[rows], answers)][:40]
        rows = np.r_[mistakes, rows[is_right][: confirmations * len(mistakes) // 40]]
        others = np.setdiff1d(library, rows)

        after = decided(emotify, word, rows, agreed[rows])

        assert after[others].sum() == pytest.approx(before[others].sum(), rel=0.15, abs=4), word


def test_ticks_alone_spread_an_added_word_to_similar_music_and_no_further(emotify):
    is_classical = emotify.genres == "Classical"

    tagged = decided(emotify, "Courtly", np.flatnonzero(is_classical)[::5], True)

    assert tagged[is_classical].mean() > 0.5
    assert tagged[~is_classical].mean() < 0.5


def test_ticks_alone_spread_a_known_word_only_to_music_that_is_much_the_same(emotify):
    is_classical = emotify.genres == "Classical"
    ticked = np.flatnonzero(is_classical)[::5]

    gained = decided(emotify, "Bright", ticked, True) & ~decided(
        emotify, "Bright", ticked[:0], True
    )

    assert np.delete(gained, ticked).any()
    assert not gained[~is_classical].any()


def test_ticks_among_confirmations_spread_to_a_kind_of_music(emotify):
    is_classical, rows = emotify.genres == "Classical", np.arange(0, 400, 5)

    tagged = decided(emotify, "Bright", rows, is_classical[rows])

    assert tagged[is_classical].mean() > 0.5
    assert tagged[~is_classical].mean() < 0.2


def test_songs_are_not_taken_for_instrumental_music(emotify):
    """Which pieces are sung is model-labelled, from their titles and genres."""
    voices = np.array([analysis.voice or "" for analysis in emotify.analyses])
    sung = "Confitebor|Wachet auf|Kyrie|Gloria|Magnificat|Stabat|Lenten|Come again|Alysoun|Ma belle"
    is_sung = np.array([bool(re.match(sung, row["title"])) for row in emotify.rows])
    is_classical = emotify.genres == "Classical"
    songs, played = (
        voices[np.isin(emotify.genres, ["Pop", "Rock"])],
        voices[is_classical & ~is_sung],
    )

    assert "instrumental" not in voices[is_classical & is_sung]
    assert np.mean(voices[is_classical & is_sung] == "voice") >= 0.8
    assert np.mean(songs == "instrumental") < 0.03
    assert np.mean(songs == "voice") > 0.8
    assert "voice" not in played
    assert np.mean(played == "instrumental") > 0.7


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
        answers = lists_for([place.pk for place in places], Method.CURATED, 10, DEFAULT_OPTIONS)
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
