import csv
import hashlib
import threading
from collections import defaultdict

import pytest
from django.urls import reverse

from apps.catalog.models import Sound, Track
from apps.catalog.signals import announce, tracks_changed
from apps.game.categories import Category
from apps.game.models import TrackWord
from apps.game.signals import words_changed
from apps.game.word_match import key
from apps.search import index_cache
from apps.search.models import CategoryWeights, Measure
from apps.search.results import similar_tracks
from apps.search.scoring.blend import Evidence
from apps.search.scoring.weights import PAPER_WEIGHTS
from apps.tagging.autotag.predictions import announce_predictions
from benchmarks.baselines.plain_similarity import relative_frequencies, top_ten
from tests.factories import make_track
from tests.search.evidence import analyse, describe
from tests.sites import wait_for

pytestmark = pytest.mark.django_db

POP = Evidence({"genre": {"pop": 1}})


def titles(track, measure=Measure.BLENDED):
    return [result.track.title for result in similar_tracks(track, measure).results]


def current_index():
    with index_cache.keeper.borrow() as index:
        return index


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
        announce(tracks_changed)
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


def test_a_game_updates_the_index_without_reading_it_again():
    ours, other = analyse(describe(make_track("Ours"), genre="pop"), 1, 0), make_track("Other")
    assert titles(ours) == []
    announce_predictions()
    index = current_index()

    describe(other, genre="pop")
    announce_predictions()  # Matches become votes, from which the tagger learns.
    assert titles(ours) == ["Other"]
    describe(other)
    assert current_index().nearest(0, POP, PAPER_WEIGHTS, 10) == [ours.pk]
    assert current_index() is index


def test_every_process_takes_up_the_words_that_it_missed():
    ours, first, second = map(make_track, ["Ours", "First", "Second"])
    describe(ours, genre="pop")
    elsewhere = index_cache.IndexKeeper()
    with elsewhere.borrow():
        pass
    for track, genre in [(first, "pop"), (second, "pop, rock")]:
        describe(track, genre=genre)
        assert track.title in titles(ours)
    with elsewhere.borrow() as index:
        assert index.nearest(ours.pk, POP, PAPER_WEIGHTS, 10) == [first.pk, second.pk]


def test_a_change_to_every_tracks_words_is_taken_up():
    ours, other = describe(make_track("Ours"), genre="pop"), describe(make_track(), genre="rock")
    assert titles(ours) == []
    other.words.update(key="pop")
    announce(words_changed, track_ids=None)
    assert titles(ours) == [other.title]


def test_new_vectors_are_taken_up():
    ours, other = analyse(make_track("Ours"), 1, 0), make_track("Other")
    assert titles(ours) == []
    analyse(other, 1, 1)
    assert titles(ours) == ["Other"]


def test_a_large_catalogue_answers_from_the_old_index_while_the_new_one_is_read(monkeypatch):
    ours, old, gone = (describe(make_track(t), genre="pop") for t in ["Ours", "Old", "Gone"])
    assert sorted(titles(ours)) == ["Gone", "Old"]
    may_finish, build = threading.Event(), index_cache._build

    def build_slowly(revision):
        index = build(revision)
        may_finish.wait(30)
        return index

    monkeypatch.setattr(index_cache, "TRACKS_READ_AT_ONCE", 0)
    monkeypatch.setattr(index_cache, "_build", build_slowly)
    gone.delete()
    new = describe(make_track("New"), genre="pop")
    announce(tracks_changed)

    assert titles(ours) == ["Old"]
    assert sorted(titles(new)) == ["Old", "Ours"]
    describe(old, genre="rock")
    may_finish.set()
    assert wait_for(lambda: titles(ours)) == ["New"]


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
