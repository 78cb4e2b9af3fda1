import io
from importlib import import_module

import pytest
import soundfile
from django.apps import apps

from apps.api.models import ApiKey
from apps.catalog.models import Musician, Place, Track
from apps.curation.history.recorder import Machine, note
from apps.curation.history.reverts import revert
from apps.curation.models import Edit, Reason
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from apps.recommendations.jobs import is_stale, rank
from tests.api.clients import client_with_key, listed, patch, post, refusal
from tests.factories import make_place, make_track, predict, run_jobs, write_tune
from tests.guides.factories import make_walk

pytestmark = pytest.mark.django_db

MILL = {"name": "Old Mill", "latitude": 51.31, "longitude": 12.35}


def upload(client, path, **fields):
    with path.open("rb") as audio:
        return client.post("/api/v1/tracks/", {"audio": audio, **fields})


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_a_new_place_is_recorded_and_gets_music(writer, church):
    reply = post(writer, "places/", **MILL, country="Germany", iri="Q1", tags=["bouncy"])
    assert (reply.status_code, writer.get(reply["Location"]).json()) == (201, reply.json())
    place = Place.objects.get(name="Old Mill")
    assert (place.country, place.iri) == ("DE", "http://www.wikidata.org/entity/Q1")
    edit = Edit.objects.get(kind="place")
    assert (edit.reason, edit.author_name.startswith("API key guide (")) == ("addition", True)
    assert is_stale(place)
    run_jobs(rank)
    assert listed(writer, f"places/{place.pk}/recommendations/", "title") == ["Jig"]


def test_a_place_that_is_already_here_is_not_added_twice(writer):
    address = post(writer, "places/", **MILL, source_id="m1", iri="Q1")["Location"]
    for twin in [
        MILL | {"name": "OLD MILL"},
        {"name": "old mill"},
        {"name": "Mühle", "source_id": "m1"},
        {"name": "Mühle", "iri": "Q1"},
    ]:
        reply = post(writer, "places/", **twin)
        assert (refusal(reply), reply["Location"]) == ((409, "conflict"), address)
    assert post(writer, "places/", **MILL | {"latitude": 40}).status_code == 201
    assert refusal(post(writer, "places/", name="Old Mill")) == (400, "invalid", "name")


def test_a_change_cannot_take_another_places_source_id(writer):
    address = post(writer, "places/", **MILL, source_id="m1")["Location"]
    path = f"places/{make_place(source_id='c1').pk}/"
    reply = patch(writer, path, source_id="m1")
    assert (refusal(reply), reply["Location"]) == ((409, "conflict"), address)
    assert [patch(writer, path, source_id=own).status_code for own in ("c1", "")] == [200, 200]


def test_a_change_outlives_an_import_and_can_be_reverted(writer, admin_user):
    sheet = b"name,latitude,longitude,kind,tags\nOld Mill,51.31,12.35,mill,Calm"
    import_places("places.csv", sheet, Progress())
    path = f"places/{Place.objects.get().pk}/"
    assert patch(writer, path, name="Mill", latitude=51.32, tags=["Open"]).status_code == 200
    import_places("places.csv", sheet, Progress())
    place = writer.get(f"/api/v1/{path}").json()
    assert (place["name"], place["kind"], place["tags"]) == ("Mill", "mill", ["Open"])
    revert(Edit.objects.get(reason="form"), admin_user)
    assert (listed(writer, "places/"), listed(writer, "places/", "tags")) == (
        ["Old Mill"],
        [["Calm"]],
    )


def test_given_tags_are_the_whole_profile(writer):
    predict(place := make_place(), "Dark Sad")
    assert patch(writer, f"places/{place.pk}/", kind="crypt").json()["tags"] == ["Dark", "Sad"]
    assert patch(writer, f"places/{place.pk}/", tags=["Dark"]).json()["tags"] == ["Dark"]
    assert patch(writer, f"places/{place.pk}/", tags=[]).json()["tags"] == []


def test_a_faulty_change_changes_nothing(writer):
    place = make_place(**MILL)
    before = Place.objects.values().get()
    for fault, named in [
        ({"latitude": 139.7}, ["latitude"]),
        ({"latitude": None}, []),
        ({"name": " "}, ["name"]),
        ({"country": "Atlantis"}, ["country"]),
        ({"iri": "not one"}, ["iri"]),
        ({"tags": ["Loud"]}, ["tags"]),
        ({"lat": 1}, ["lat"]),
    ]:
        reply = patch(writer, f"places/{place.pk}/", kind="ruin", **fault)
        assert refusal(reply) == (400, "invalid", *named)
    assert (Place.objects.values().get(), Edit.objects.count()) == (before, 0)


def test_a_draft_is_open_only_to_the_key_that_wrote_to_it(writer):
    path = f"places/{post(writer, 'places/', **MILL, is_published=False).json()['id']}/"
    assert writer.get(f"/api/v1/{path}").status_code == 404
    other = client_with_key("--scopes", "write")
    assert patch(other, path).json() == patch(other, "places/0/").json()
    twin = post(other, "places/", **MILL)
    assert (twin.status_code, "Location" in twin) == (409, False)
    assert patch(writer, path, is_published=True).status_code == 200
    assert listed(other, "places/") == ["Old Mill"]


def test_a_name_that_ends_like_a_keys_opens_no_draft(writer):
    draft = make_place(is_published=False)
    note([draft], Machine(f"Someone ({ApiKey.objects.get().prefix})"), Reason.ADDITION)
    assert patch(writer, f"places/{draft.pk}/", name="Mine").status_code == 404


def test_a_key_keeps_the_drafts_that_it_wrote_before_the_upgrade(writer):
    own = post(writer, "places/", **MILL, is_published=False).json()["id"]
    other = make_place(is_published=False)
    note([other], Machine(f"Someone ({ApiKey.objects.get().prefix})"), Reason.ADDITION)
    Edit.objects.update(key_prefix="")
    import_module("apps.curation.migrations.0006_keys_of_edits").name_keys(apps, None)
    statuses = [patch(writer, f"places/{pk}/", year=1900).status_code for pk in (own, other.pk)]
    assert statuses == [200, 404]


def test_an_upload_is_probed_stored_and_credited(writer, tmp_path):
    bach = Musician.objects.create(name="J. S. Bach")
    tune = write_tune(tmp_path / "tune.aiff", seconds=1).rename(tmp_path / "Mill Song.mp3")
    fields = {"composers": "j s bach", "performers": ["AC/DC", "Trio"], "tags": ["Calm", "Sad"]}
    reply = upload(writer, tune, **fields, genre="hip-hop", licence="CC BY 4.0")
    track = reply.json()
    assert (reply.status_code, track["title"], track["duration_s"]) == (201, "Mill Song", 1)
    assert (track["genre"], track["tags"]) == ("Hip Hop", ["Calm", "Sad"])
    assert track["musicians"] == ["J. S. Bach", "AC/DC", "Trio"]
    assert (track["credits"][0]["musician_id"], bool(track["audio_url"])) == (bach.pk, True)
    stored = Track.objects.get()
    assert stored.edited == ["credits", "genre", "licence", "tags"]
    assert soundfile.info(io.BytesIO(stored.playable_audio.read())).format == "FLAC"
    assert listed(writer, "tracks/?search=mill", "id") == [stored.pk]

    again = upload(writer, tune, title="Another name")
    assert (refusal(again), again["Location"]) == ((409, "conflict"), reply["Location"])


def test_a_files_own_tags_fill_the_gaps_and_unknown_rights_are_not_cleared(writer, tmp_path):
    with soundfile.SoundFile(tmp_path / "a.flac", "w", 8000, 1) as file:
        file.title, file.artist, file.genre = "Own title", "A; B", "Jazz"
        file.write([0.1, -0.1] * 4000)
    track = upload(writer, tmp_path / "a.flac", genre="Folk").json()
    assert (track["title"], track["musicians"], track["genre"]) == ("Own title", ["A", "B"], "Folk")
    assert (track["audio_url"], Track.objects.get().edited) == (None, ["genre"])


def test_a_refused_upload_leaves_nothing_behind(writer, tmp_path, settings):
    (text := tmp_path / "song.mp3").write_text("#EXTM3U\nnot audio")
    assert refusal(upload(writer, text)) == (400, "invalid", "audio")
    Musician.objects.bulk_create(Musician(name="John Williams") for _ in range(2))
    tune = write_tune(tmp_path / "tune.wav", seconds=1)
    reply = upload(writer, tune, composers=["New", "John Williams"])
    assert (reply.status_code, "several musicians" in reply.text) == (400, True)
    assert (Track.objects.count(), Musician.objects.count(), stored_files(settings)) == (0, 2, [])


def test_a_change_to_a_track_touches_only_what_is_sent(writer):
    track = make_track("Air", "Bach", "Quartet", genre="Classical", rights="by licence")
    path = f"tracks/{track.pk}/"
    changed = patch(writer, path, performers=["Trio"], genre=None, licence="CC0").json()
    assert (changed["musicians"], changed["genre"]) == (["Bach", "Trio"], None)
    assert (changed["title"], bool(changed["audio_url"])) == ("Air", True)
    assert set(Edit.objects.get().changes) == {"credits", "genre", "licence"}
    assert patch(writer, path, composers=[]).json()["musicians"] == ["Trio"]


@pytest.mark.parametrize(
    ("kind", "field"), [("places", "name"), ("tracks", "title"), ("walks", "name")]
)
def test_a_change_of_what_has_changed_since_it_was_read_is_refused(writer, kind, field):
    place = make_place(**MILL)
    item = {"places": place, "tracks": make_track(), "walks": make_walk(place)}[kind]
    url = f"/api/v1/{kind}/{item.pk}/"
    seen = {"If-Match": writer.get(url)["ETag"]}
    replies = [writer.patch(url, {field: name}, "application/json", headers=seen) for name in "AB"]
    assert [reply.status_code for reply in replies] == [200, 412]
    assert writer.get(url).json()[field] == "A"
