import pytest

from apps.catalog.models import Musician, Track
from apps.core.changes import report
from apps.game.models import Synonym
from apps.search.results import search, tracks_in_order
from tests.factories import make_track
from tests.search.evidence import describe

pytestmark = pytest.mark.django_db


def found(text):
    return [track.title for track in tracks_in_order(search(text).track_ids)]


def test_titles_musicians_and_words_are_found_however_they_are_typed():
    describe(make_track("Humoresque", "Antonín Dvořák"), instrument="violins")
    describe(make_track("Thunder", performer="AC/DC"), instrument="electric guitar", genre="rock")
    describe(make_track("Don't Stop"), genre="Hip-Hop, R&B", instrument="drums")
    make_track("春の海", genre="Folk")
    make_track("???")
    Synonym.objects.create(word="fiddle", means="violin")

    expected = {
        "Humoresque": ["HUMORESQUE", "humor", "dvorak", "Dvořák, A.", "dvorak violin", "fiddles"],
        "Thunder": ["ac/dc", "acdc", "guitar", "Electric Guitars", "rock guitar thunder"],
        "Don't Stop": ["don’t stop", "dont", "hip hop", "hiphop", "r&b", "RnB", "drum hip-hop"],
        "春の海": ["春の海", "海", "folk"],
        "???": ["???"],
    }
    for title, texts in expected.items():
        assert {text: found(text) for text in texts} == {text: [title] for text in texts}
    for text in ["", " ", "%", "resque", "dvorak guitar", "\0", "x" * 5000, "a b " * 500]:
        assert found(text) == []


def test_names_come_before_words_and_closer_fits_first():
    for title in ["Pianoforte", "Piano Sonata in C", "Piano", "b piano", "A Piano"]:
        make_track(title)
    describe(make_track("Duet"), instrument="piano, flute")
    describe(make_track("Solo"), instrument="piano")
    assert found("piano") == [
        *("Piano", "A Piano", "b piano", "Piano Sonata in C", "Pianoforte", "Solo", "Duet"),
    ]


def test_search_follows_new_and_retracted_words():
    track = make_track("Air")
    assert found("strings") == []
    describe(track, instrument="strings")
    assert found("strings") == ["Air"]
    describe(track)
    assert found("strings") == []


def test_search_follows_the_catalogue():
    make_track("Air", "Bach")
    assert found("bach") == ["Air"]
    Musician.objects.update(name="Handel")
    make_track("Largo", "Handel")
    report(Track)
    assert (found("bach"), found("handel")) == ([], ["Air", "Largo"])
    Track.objects.filter(title="Air").delete()
    assert found("handel") == ["Largo"]
