"""Spoken introductions: uploading one, who may hear it, and which is heard."""

import av
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.catalog.audio import encoder
from apps.catalog.models import Place
from apps.core import languages
from apps.core.storage import media
from apps.curation.merges.places import merge_places
from apps.guides.introductions import introduction_for, introductions_along
from apps.guides.models import Introduction
from tests.factories import write_tune
from tests.guides.factories import east, make_introduction, make_walk, place_at
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db


@pytest.fixture
def recording(tmp_path):
    def upload(seed=0):
        plain, tagged = write_tune(tmp_path / "plain.wav", seed, seconds=2), tmp_path / "said.ogg"
        with av.open(str(plain)) as source, av.open(str(tagged), "w") as target:
            target.metadata["artist"] = "Private Person"
            stream = target.add_stream("libopus", rate=48_000)
            for frame in [*source.decode(audio=0), None]:
                target.mux(stream.encode(frame))
        assert b"Private Person" in tagged.read_bytes()
        return SimpleUploadedFile("Private Person.ogg", tagged.read_bytes())

    return upload


def row(number, **fields):
    cells = {f"introductions-{number}-{name}": value for name, value in fields.items()}
    return cells | {"introductions-TOTAL_FORMS": number + 1}


def stored_files():
    return [file.name for file in media.walk("introductions")]


def test_an_upload_becomes_an_mp3_without_tags_and_goes_with_its_row(admin_client, recording):
    place = place_at(east(0))
    said = row(0, language="de", text="Willkommen.", recording=recording())
    assert OpenPage(admin_client, place).save(**said) is None
    first = Introduction.objects.get()
    with media.local_path(first.audio.name) as path, av.open(str(path)) as container:
        assert container.streams.audio[0].codec.canonical_name == "mp3"
        assert b"Private" not in path.read_bytes() + first.audio.name.encode()
    assert first.duration_s == pytest.approx(2, abs=0.1)

    stale = OpenPage(admin_client, place)
    assert OpenPage(admin_client, place).save(**row(0, recording=recording(1))) is None
    second = Introduction.objects.get()
    assert (stored_files(), second.audio_path != first.audio_path) == ([second.audio.name], True)
    assert "replaced this file" in stale.save(**row(0, recording=recording(2))).response.text
    assert stale.save(**row(0, text="Grüß Gott.")) is None
    assert Introduction.objects.values_list("text", "audio").get() == ("Grüß Gott.", second.audio)

    place.delete()
    assert stored_files() == []


def test_what_cannot_be_used_is_refused(admin_client, recording, monkeypatch):
    place = place_at(east(0))
    page = OpenPage(admin_client, place)

    def refusal(**fields):
        return page.save(**row(0, language="de", text="Hallo.", **fields)).response.text

    assert "This field is required" in refusal()
    assert "not an audio file" in refusal(recording=SimpleUploadedFile("a.mp3", b"words"))
    make_introduction(place, language="de")
    assert "already an introduction in German" in refusal(recording=recording())
    monkeypatch.setattr(encoder, "MAX_SPEECH_S", 1)
    assert "it is longer than" in refusal(recording=recording())
    assert len(stored_files()) == Introduction.objects.count() == 1


def test_a_stops_own_goes_before_its_places_and_only_in_its_language(admin_client, recording):
    church, mill, far = (place_at(east(m), name) for m, name in enumerate(["A", "B", "C"]))
    walk, other = make_walk(church, mill), make_walk(church)
    own, mills = (make_introduction(place, language="de") for place in (church, mill))
    page = OpenPage(admin_client, walk)
    said = {"language": "de", "text": "Hier."}
    assert page.save(**row(0, place=far.pk, recording=recording(), **said))
    assert page.save(**row(0, place=church.pk, recording=recording(), **said)) is None
    assert OpenPage(admin_client, walk).save(name="Renamed") is None
    assert OpenPage(admin_client, church).values["introductions-TOTAL_FORMS"] == ["1"]

    ids = [church.pk, mill.pk]
    with languages.override("de"):
        assert introductions_along(walk, ids) == {
            church.pk: walk.introductions.get(),
            mill.pk: mills,
        }
        assert introductions_along(other, ids)[church.pk] == introduction_for(church) == own
    with languages.override("ja"):
        assert (introductions_along(walk, ids), introduction_for(church)) == ({}, None)


def test_it_is_not_heard_once_its_place_is_a_draft(client):
    path = make_introduction(place_at(east(0))).audio_path
    assert client.get(path)["Content-Type"] == "audio/mpeg"
    Place.objects.update(is_published=False)
    assert client.get(path).status_code == 404


def test_a_merge_keeps_one_for_each_language(admin_user):
    survivor, other = place_at(east(0)), place_at(east(1))
    kept = [make_introduction(survivor, text="Ours"), make_introduction(other, language="fr")]
    make_introduction(other, text="Theirs")
    merge_places(survivor, [other], admin_user)
    assert list(survivor.introductions.all()) == kept
    assert sorted(stored_files()) == sorted(one.audio.name for one in kept)
