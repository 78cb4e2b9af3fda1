import csv
import hashlib
import threading
from collections import defaultdict
from contextlib import contextmanager

import pytest
from django.urls import reverse

from apps.catalog.models import Sound, Track
from apps.core import versioned_cache
from apps.core.changes import report
from apps.game.categories import Category
from apps.game.models import TrackWord
from apps.game.word_match import key
from apps.search import index
from apps.search.jobs import store_index
from apps.search.models import CategoryWeights, IndexPart, Measure
from apps.search.results import search, similar_tracks
from apps.search.scoring.weights import PAPER_WEIGHTS
from benchmarks.baselines.plain_similarity import relative_frequencies, top_ten
from tests.factories import make_track, run_jobs
from tests.search.evidence import analyse, describe

pytestmark = pytest.mark.django_db


def titles(track, measure=Measure.BLENDED):
    return [result.track.title for result in similar_tracks(track, measure).results]


@pytest.mark.once
def test_every_top_ten_on_cal500_equals_brute_force(sample_data):
    songs = defaultdict(lambda: defaultdict(dict))
    with (sample_data / "cal500/words.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            songs[row["track"]][row["category"]][key(row["word"])] = 1
            songs[row["track"]]["artist"][key(row["artist"])] = 1
    tracks = Track.objects.bulk_create(
        Track(title=title, audio_hash=hashlib.sha256(title.encode()).hexdigest(), duration_s=30)
        for title in songs
    )
    TrackWord.objects.bulk_create(
        TrackWord(track=track, category=category, key=word, label=word, count=count)
        for track in tracks
        for category, counts in songs[track.title].items()
        for word, count in counts.items()
    )

    tracks.sort(key=lambda track: track.audio_hash)
    plain = [relative_frequencies(songs[track.title]) for track in tracks]
    assert len(tracks) == 491
    for position, track in enumerate(tracks):
        results = similar_tracks(track, Measure.PAPER).results
        assert [(result.track, result.similarity.total) for result in results] == [
            (tracks[other], pytest.approx(total))
            for other, total in top_ten(position, plain, PAPER_WEIGHTS)
        ]


def test_import_order_breaks_no_tie():
    def neighbours(numbers):
        Track.objects.all().delete()
        for number in numbers:
            describe(make_track(f"Song {number}"), genre="pop")
        report(Track)
        return titles(Track.objects.get(title="Song 0"))

    forwards = neighbours(range(14))
    assert len(forwards) == 10
    assert forwards == neighbours(reversed(range(14)))


def test_each_result_says_what_it_rests_on_and_the_papers_measure_ignores_audio():
    ours = analyse(describe(make_track("Ours"), genre="pop"), 1, 0)
    analyse(describe(make_track("Both"), genre="pop"), 1, 0.1)
    analyse(make_track("Heard"), 1, 0.5)
    describe(make_track("Described"), genre="pop, rock")
    describe(make_track("Speech", sound=Sound.SPEECH), genre="pop")
    describe(make_track("Unlike"), genre="metal")

    def bases(measure):
        return [(r.track.title, r.similarity.basis) for r in similar_tracks(ours, measure).results]

    assert bases(Measure.BLENDED) == [("Both", "both"), ("Heard", "audio"), ("Described", "words")]
    assert bases(Measure.PAPER) == [("Both", "words"), ("Described", "words")]


def test_only_the_default_taggers_newest_vectors_are_compared():
    ours, near, stale = map(make_track, ["Ours", "Near", "Stale"])
    analyse(stale, 1, 0, 0)
    for track in (ours, near):
        analyse(track, 1, 0, extractor="listener-2")
    analyse(stale, 1, tagger="paper", extractor="paper-1")
    assert titles(ours) == ["Near"]


def test_a_games_words_are_taken_up_without_reading_the_rest_again():
    ours, other = analyse(describe(make_track("Ours"), genre="pop"), 1, 0), make_track("Other")
    assert titles(ours) == []
    held = index.names.get(), index.vectors.get()
    describe(other, genre="pop")
    assert titles(ours) == ["Other"]
    describe(other)
    assert titles(ours) == []
    assert (index.names.get(), index.vectors.get()) == held


def test_a_change_to_every_tracks_words_is_taken_up():
    ours, other = describe(make_track("Ours"), genre="pop"), describe(make_track(), genre="rock")
    assert titles(ours) == []
    other.words.update(key="pop")
    assert titles(ours) == [other.title]


def test_new_vectors_are_taken_up():
    ours, other = analyse(make_track("Ours"), 1, 0), make_track("Other")
    assert titles(ours) == []
    analyse(other, 1, 1)
    assert titles(ours) == ["Other"]


def test_no_request_builds_a_large_sites_index(monkeypatch):
    monkeypatch.setattr(IndexPart, "is_large", lambda part: True)
    for shared in index.PARTS.values():
        monkeypatch.setattr(shared, "is_large", lambda: True)

    def add(title):
        track = Track.objects.create(title=title, audio_hash=title, duration_s=30)
        return analyse(describe(track, genre="pop"), 1, 0)

    @contextmanager
    def web_process():
        with monkeypatch.context() as patch:
            patch.setattr(versioned_cache, "may_lag", threading.Event())
            versioned_cache.may_lag.set()
            for shared in index.PARTS.values():
                patch.setattr(shared, "build", None)
            yield

    ours, _, gone = map(add, ["Ours", "Old", "Gone"])
    run_jobs(store_index)
    gone.delete()
    new = add("New")
    with web_process():
        assert (titles(ours), sorted(titles(new))) == (["Old"], ["Old", "Ours"])
        assert search("new").track_ids == []
    run_jobs(store_index)
    with web_process():
        assert (sorted(titles(ours)), search("new pop").track_ids) == (["New", "Old"], [new.pk])


def test_a_curator_edits_the_weights_and_they_apply_at_once(admin_client):
    ours = describe(make_track("Ours"), genre="pop", artist="abba")
    describe(make_track("Same genre"), genre="pop", artist="queen")
    describe(make_track("Same artist"), genre="disco", artist="abba")
    assert titles(ours) == ["Same artist", "Same genre"]

    form = admin_client.get(reverse("admin:recommendations_categoryweights_changelist")).url
    admin_client.post(form, PAPER_WEIGHTS | {"genre": 100})
    assert titles(ours) == ["Same genre", "Same artist"]

    nothing = dict.fromkeys(PAPER_WEIGHTS, 0)
    assert "at least one category" in admin_client.post(form, nothing).text
    for wrong in [-1, "nan", "1e308"]:
        assert admin_client.post(form, nothing | {"genre": wrong}).status_code == 200
    assert CategoryWeights.current().by_category == PAPER_WEIGHTS | {"genre": 100}


def test_every_category_of_the_game_has_a_weight():
    assert list(CategoryWeights().by_category) == list(Category)
