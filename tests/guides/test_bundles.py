import hashlib
import io
import json
import tracemalloc
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.utils import timezone

from apps.catalog.models import Genre, Picture, Place, Rights, Sound, Track
from apps.core.changes import report
from apps.core.exceptions import ExpectedError
from apps.core.storage import media
from apps.guides import jobs
from apps.guides.bundles import contents, subjects
from apps.guides.bundles.availability import Status, availability_of
from apps.guides.bundles.subjects import bundle_for
from apps.guides.jobs import update_bundles
from apps.guides.models import Bundle, Walk
from apps.guides.models.bundles import end_of
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.recommendations.jobs import mark_all, rank
from apps.recommendations.models import Rule
from apps.tagging.models import Tag
from tests.factories import run_jobs
from tests.guides.factories import east, make_introduction, place_at


def update():
    update_bundles.enqueue()
    run_jobs(update_bundles)
    return Bundle.objects.last()


def build(**subject):
    bundle_for(**subject).save()
    return update()


def unzip(bundle):
    with ZipFile(io.BytesIO(b"".join(media.chunks(bundle.file.name)))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def stored():
    return [file.name for file in media.walk(Bundle.FOLDER)]


def held(bundle):
    """Return the memorial's first track, as a query."""
    return Track.objects.filter(pk=bundle.holdings[1][1][0])


def days_on(days):
    return timezone.localdate() + timedelta(days=days)


@pytest.fixture
def travel(monkeypatch):
    now = timezone.now
    return lambda days: monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))


@pytest.fixture
def picture(town):
    media.put("pictures/gate.jpg", io.BytesIO(b"a picture"))
    return Picture.objects.create(place=town.fair, image="pictures/gate.jpg", credit="Ann,\nCC BY")


def test_a_walks_bundle_has_its_playlist_checksums_and_credits(town, picture):
    bundle = build(walk=town.walk)
    files = unzip(bundle)
    manifest = json.loads(files["manifest.json"])

    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert manifest["files"] == {
        name: {"sha256": sums[name], "size_bytes": len(data)}
        for name, data in files.items()
        if name != "manifest.json"
    }
    assert bundle.sha256 == hashlib.sha256(b"".join(media.chunks(bundle.file.name))).hexdigest()
    assert (manifest["format_version"], manifest["version"]) == (1, 1)
    assert manifest["expires_on"] == str(days_on(30))
    tracks = [
        t for s in manifest["walk"]["stops"] for p in ("way", "visit") for t in s[p]["tracks"]
    ]
    assert len(tracks) == 14
    for track in tracks:
        assert files[track["audio_url"]] == track["title"].encode() * 100
        assert f"{track['audio_url']}: {track['attribution']}\n" in files["CREDITS.txt"].decode()
        assert f"\n{track['audio_url']}\n" in files["walk.m3u"].decode()
    assert files[manifest["places"][0]["pictures"][0]["url"]] == b"a picture"
    assert f"pictures/{picture.pk}.jpg: Ann, CC BY\n" in files["CREDITS.txt"].decode()


def test_a_citys_bundle_has_its_published_places_and_only_cleared_tracks(town):
    place_at(east(50), "Secret", city="Zürich", is_published=False)
    place_at(east(90), "Namesake", city="Zurich", country="NL")
    Track.objects.filter(pk__in=[track.pk for track in town.sad[2:]]).update(rights=Rights.WITHHELD)
    with pytest.raises(ExpectedError, match="Give one: CH, NL"):
        bundle_for(city="zurich")

    files = unzip(build(city="zurich", country="CH"))

    fair, memorial = json.loads(files["manifest.json"])["places"]
    assert (fair["name"], len(fair["recommendations"])) == ("Fair", 5)
    assert {track["track_id"] for track in memorial["recommendations"]} == {
        track.pk for track in town.sad[:2]
    }
    assert sum(name.startswith("audio/") for name in files) == 7
    assert bundle_for(city="ZÜRICH", country="CH") == Bundle.objects.get()


def test_a_bundle_is_built_from_a_bucket_and_kept_there(db, bucket, settings, request):
    bucket.use(settings)
    town = request.getfixturevalue("town")
    build(walk=town.walk)
    Walk.objects.update(name="New Town")
    bundle = update()
    assert [file.name for file in bucket.storage.walk(Bundle.FOLDER)] == [bundle.file.name]
    track = held(bundle).get()
    assert unzip(bundle)[f"audio/{track.pk}.mp3"] == track.title.encode() * 100


def ban(**target):
    Rule.objects.bulk_create([Rule(kind="ban", **target)])


# None of these asks for a job.
CHANGES = {
    "withheld": lambda town, track: track.update(rights=Rights.WITHHELD),
    "run out": lambda town, track: track.update(rights_until=days_on(-1)),
    "ending sooner": lambda town, track: track.update(rights_until=days_on(3)),
    "deleted": lambda town, track: track.delete(),
    "speech": lambda town, track: track.update(sound=Sound.SPEECH),
    "banned": lambda town, track: ban(track=track.get()),
    "banned here": lambda town, track: ban(track=track.get(), place=town.memorial),
    "banned for its new kind": lambda town, track: (
        ban(track=track.get(), place_kind="Pomnik"),
        Place.objects.filter(pk=town.memorial.pk).update(kind="pomnik"),
    ),
    "musician banned": lambda town, track: ban(musician=town.bouncy[0].musicians.get()),
    "genre banned": lambda town, track: ban(genre=Genre.objects.get(name="Classical")),
    "tag banned": lambda town, track: ban(tag=Tag.objects.get(name="Dark")),
    "draft": lambda town, track: Place.objects.filter(name="Fair").update(is_published=False),
    "place deleted": lambda town, track: town.fair.delete(),
    "picture deleted": lambda town, track: Picture.objects.all().delete(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_bundle_is_withdrawn_on_the_next_request_and_then_rebuilt(town, picture, api, change):
    bundle = build(walk=town.walk)
    address = f"/api/v1/bundles/{bundle.pk}/"
    first = api.get(address).json()["download"]["url"]
    assert api.get(first).status_code == 200

    CHANGES[change](town, held(bundle))

    assert api.get(first).status_code == 410
    assert api.get(f"{address}download/").json()["code"] == "withdrawn"
    (listed,) = api.get("/api/v1/bundles/").json()["results"]
    assert (listed["status"], listed["download"]) == ("withdrawn", None)
    run_jobs(update_bundles)
    assert api.get(api.get(address).json()["download"]["url"]).status_code == 200
    assert api.get(first).status_code == 410
    assert stored() == [Bundle.objects.get().file.name]


def test_a_ban_somewhere_else_withdraws_nothing(town):
    bundle = build(walk=town.walk)
    ban(track=held(bundle).get(), place=place_at(east(900)))
    assert availability_of(bundle).status == Status.READY


def test_a_bundle_expires_with_its_first_rights_and_is_rebuilt_without_that_track(town, travel):
    Track.objects.filter(pk=town.sad[0].pk).update(rights_until=(last_day := days_on(3)))
    Rule.objects.create(kind="pin", place=town.memorial, track=town.sad[0])
    bundle = build(walk=town.walk)
    assert bundle.expires_on == last_day
    due_at = Job.objects.get(kind=update_bundles.name, status="queued").due_at
    assert timedelta(0) <= due_at - end_of(last_day) < timedelta(minutes=1)

    travel(3)
    assert (availability_of(bundle).status, update().version) == (Status.READY, 1)
    travel(4)
    assert availability_of(bundle).status == Status.WITHDRAWN
    run_jobs(update_bundles)

    assert f"audio/{town.sad[0].pk}.mp3" not in unzip(Bundle.objects.get())


def test_a_bundle_is_renewed_a_week_before_it_expires_with_nobody_asking(town, travel):
    build(walk=town.walk)
    travel(21)
    run_jobs(update_bundles)
    assert Bundle.objects.get().version == 1
    travel(23)
    run_jobs(update_bundles)
    assert Bundle.objects.values_list("version", "expires_on").get() == (2, days_on(30))


def test_changes_are_gathered_and_rebuild_a_bundle_only_if_its_content_differs(town):
    bundle = build(walk=town.walk)
    for _ in range(5):
        report(Track)
    run_jobs(rank)
    run_jobs(update_bundles)
    assert [job.counts for job in Job.objects.filter(kind=update_bundles.name) if job.counts] == [
        {"unchanged": 1},
        {"built": 1},
    ]

    Rule.objects.create(kind="pin", place=town.memorial, track=town.bouncy[0])
    run_jobs(rank, update_bundles)
    assert held(Bundle.objects.get()).get() == town.bouncy[0]

    town.walk.name = "New Town"
    town.walk.save()
    run_jobs(update_bundles)
    bundle.refresh_from_db()
    assert (bundle.version, json.loads(unzip(bundle)["manifest.json"])["name"]) == (3, "New Town")


def test_a_lost_file_is_rebuilt_and_none_is_left_behind(town, api):
    bundle = build(walk=town.walk)
    media.delete(bundle.file.name)
    media.put("bundles/left-by-a-killed-job.zip", io.BytesIO(b"PK"))
    assert api.get(f"/api/v1/bundles/{bundle.pk}/download/").status_code == 409
    run_jobs(update_bundles)
    assert stored() == [Bundle.objects.get(version=2).file.name]
    town.walk.delete()
    assert stored() == []


def test_a_bundle_deleted_while_it_is_packed_leaves_no_file(town):
    class Deleting(Progress):
        def advance(self, steps=1):
            Bundle.objects.all().delete()

    bundle_for(town.walk).save()
    update_bundles.function(Deleting())
    assert stored() == []


def test_a_draft_walks_bundle_is_unseen_and_its_file_goes(town, api):
    bundle = build(walk=town.walk)
    Walk.objects.update(is_published=False)
    assert api.get(f"/api/v1/bundles/{bundle.pk}/download/").status_code == 404
    assert api.get("/api/v1/bundles/").json()["results"] == []
    assert (update().failure, stored()) == ("This walk is a draft.", [])


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (jobs, "MAX_BYTES", "Take fewer tracks"),
        (jobs, "MAX_TOTAL_BYTES", "must delete one"),
        (contents, "MAX_PLACES", "Make walks"),
    ],
)
def test_a_bundle_past_a_limit_fails_with_what_to_do(town, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 1)
    status, reason = availability_of(build(city="Zurich"))
    assert (status, stored()) == (Status.FAILED, [])
    assert message in reason
    assert message in Job.objects.get(status="failed").errors[0]


def test_a_site_has_only_so_many_bundles(town, monkeypatch):
    monkeypatch.setattr(subjects, "MAX_BUNDLES", 1)
    bundle_for(town.walk).save()
    assert bundle_for(town.walk).pk
    with pytest.raises(ExpectedError, match="must delete one"):
        bundle_for(city="Zurich")


def test_a_missing_audio_file_is_named_and_the_last_good_bundle_stays(town):
    track = held(build(walk=town.walk)).get()
    media.delete(track.playable_audio.name)
    Walk.objects.update(name="New Town")
    bundle = update()
    assert f"track {track.pk} is missing" in bundle.failure
    assert (availability_of(bundle).status, bundle.version) == (Status.READY, 1)


def test_packing_holds_no_whole_file_in_memory(town):
    mark_all()
    run_jobs(rank)
    media.put(held(build(walk=town.walk)).get().playable_audio.name, io.BytesIO(bytes(40_000_000)))
    Walk.objects.update(name="New Town")
    tracemalloc.start()
    bundle = update()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 20_000_000 < 40_000_000 < bundle.size_bytes


def test_each_language_has_its_texts_and_introductions_until_one_is_replaced(town):
    Place.objects.filter(pk=town.fair.pk).update(translations={"name_de": "Jahrmarkt"})
    Walk.objects.update(translations={"name_de": "Altstadt"})
    make_introduction(town.fair, language="de", text="Allgemein")
    stops = make_introduction(town.fair, town.walk, language="de", text="Am Weg")
    files = unzip(bundle := build(walk=town.walk))
    english, german = (json.loads(files[name]) for name in ("manifest.json", "languages/de.json"))
    assert (english["places"][0]["name"], english["places"][0]["introduction"]) == ("Fair", None)
    assert (german["name"], german["places"][0]["name"]) == ("Altstadt", "Jahrmarkt")
    heard = german["walk"]["stops"][0]["introduction"]
    assert (heard, files[heard["audio_url"]]) == (german["places"][0]["introduction"], b"Am Weg")

    stops.delete()
    assert availability_of(bundle).status == Status.WITHDRAWN
    files = unzip(update())
    assert [files[name] for name in files if name.startswith("introductions/")] == [b"Allgemein"]
