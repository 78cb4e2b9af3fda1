import hashlib
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from starlette.testclient import TestClient

from apps.catalog.models import Place
from apps.guides import gpx, jobs
from apps.guides.bundles import subjects
from apps.guides.jobs import update_bundles
from apps.guides.models import Bundle, Walk
from placemusic.asgi import application
from tests.api.clients import listed, make_key, patch, post, refusal
from tests.factories import make_place, run_jobs
from tests.guides.factories import east, gpx_of, make_walk, place_at


def upload(client, path, data=None, **fields):
    file = SimpleUploadedFile("walk.gpx", data or gpx_of([east(300), east(-100)]))
    return client.post(f"/api/v1/{path}", {"gpx": file, **fields})


def names(reply):
    assert reply.status_code in (200, 201), reply.text
    return [stop["name"] for stop in reply.json()["stops"]]


def test_the_list_has_published_walks_and_costs_no_query_for_each(town, api):
    make_walk(town.fair, name="Secret", is_published=False)
    with CaptureQueriesContext(connection) as few:
        (walk,) = api.get("/api/v1/walks/").json()["results"]
    assert (walk["place_ids"], walk["duration_s"]) == ([town.fair.pk, town.memorial.pk], 420)
    assert refusal(api.get(f"/api/v1/walks/{Walk.objects.last().pk}/"))[0] == 404

    for number in range(3):
        make_walk(town.memorial, name=f"Café {number}")
    with CaptureQueriesContext(connection) as many:
        assert listed(api, "walks/?search=cafe") == ["Café 0", "Café 1", "Café 2"]
    assert len(many) == len(few)


def test_a_walk_takes_a_listeners_pace_and_options(town, api):
    options = {"speed_km_h": 7.2, "genres": "classical", "exclude": town.sad[0].pk}
    walk = api.get(f"/api/v1/walks/{town.walk.pk}/", options).json()
    fair, memorial = walk["stops"]

    assert (fair["visit"]["tracks"], fair["visit"]["silence_s"]) == ([], 120)
    assert "too little music" in walk["missing"]
    assert memorial["way"]["duration_s"] == 90
    for track in memorial["way"]["tracks"]:
        assert track["track_id"] != town.sad[0].pk
        assert track["audio_url"] == f"http://testserver/audio/{track['track_id']}/"


@pytest.mark.parametrize(
    ("suffix", "media_type", "start"),
    [("m3u", "audio/x-mpegurl", "#EXTM3U\n"), ("geojson", "application/geo+json", '{"type":"Fe')],
)
def test_a_walk_is_exported_by_option_or_by_header(town, api, suffix, media_type, start):
    address = f"/api/v1/walks/{town.walk.pk}/"
    for reply in api.get(address, {"format": suffix}), api.get(address, HTTP_ACCEPT=media_type):
        assert (reply["Content-Type"], reply.text[: len(start)]) == (media_type, start)
        assert f'"old-town-{town.walk.pk}.{suffix}"' in reply["Content-Disposition"]


def test_a_read_key_gets_a_playlist_for_its_own_stops_or_gpx_and_nothing_is_stored(town, api):
    stops = [{"place_id": town.memorial.pk, "visit_s": 60}, {"place_id": town.fair.pk}]
    assert names(post(api, "walks/playlist/", stops=stops)) == ["Memorial", "Fair"]
    assert names(upload(api, "walks/playlist/", visit_s=0)) == ["Memorial", "Fair"]
    assert upload(api, "walks/playlist/?format=m3u").text.startswith("#EXTM3U")
    assert "no published" in upload(api, "walks/playlist/", gpx_of([(1, 1), (1, 1)])).text
    assert refusal(post(api, "walks/", name="Mine", stops=stops))[0] == 403
    assert Walk.objects.get() == town.walk


def test_a_faulty_walk_is_refused_and_a_draft_is_no_place(town, api, monkeypatch):
    def ask(*places, **stop):
        return post(api, "walks/playlist/", stops=[{"place_id": p.pk, **stop} for p in places])

    draft = place_at(east(5), "Secret", is_published=False)
    assert ask(draft).json()["detail"] == f"There is no place with the id {draft.pk}."
    assert "no position" in ask(make_place()).text
    assert "100 km" in ask(town.fair, place_at(east(200_000))).text
    assert "24 hours" in ask(*[town.fair] * 7, visit_s=4 * 3600).text
    assert refusal(ask(*[town.fair] * 101)) == refusal(ask()) == (400, "invalid", "stops")
    assert "not well-formed" in upload(api, "walks/playlist/", b"junk").text
    monkeypatch.setattr(gpx, "MAX_BYTES", 1000)
    assert refusal(upload(api, "walks/playlist/", bytes(200_000))) == (413, "too_large")


def test_a_write_key_adds_and_changes_a_walk(town, writer):
    added = upload(writer, "walks/", name="By GPX")
    assert (added.status_code, names(added)) == (201, ["Memorial", "Fair"])
    assert writer.get(added["Location"]).json() == added.json()
    address = f"walks/{added.json()['id']}/"

    Place.objects.filter(name="Fair").update(is_published=False)
    assert names(patch(writer, address, name="Renamed")) == ["Memorial"]
    walk = Walk.objects.get(name="Renamed")
    assert (walk.stops.count(), len(walk.route)) == (2, 2)

    assert refusal(patch(writer, address, stops=[{"visit_s": 5}]))[0] == 400
    changed = patch(writer, address, stops=[{"place_id": town.memorial.pk}])
    assert (changed.json()["distance_m"], walk.stops.count()) == (0, 1)


def test_a_bundle_is_asked_for_built_once_and_downloaded_in_ranges(town):
    headers = {"Authorization": f"Api-Key {make_key()}"}
    app = TestClient(application, base_url="http://localhost", headers=headers)
    asked = app.post("/api/v1/bundles/", json={"city": "zurich"})
    assert (asked.status_code, asked.json()["status"]) == (202, "building")
    assert app.get(f"{asked.headers['Location']}download/").status_code == 409

    run_jobs(update_bundles)

    again = app.post("/api/v1/bundles/", json={"city": "Zürich", "country": "ch"})
    assert (again.status_code, Bundle.objects.count()) == (200, 1)
    download = again.json()["download"]
    start = app.get(download["url"], headers={"Range": "bytes=0-99", "Accept": "application/zip"})
    rest = app.get(download["url"], headers={"Range": "bytes=100-"})
    assert (start.status_code, rest.status_code) == (206, 206)
    assert hashlib.sha256(start.content + rest.content).hexdigest() == download["sha256"]
    assert app.get(download["url"], headers={"Authorization": ""}).status_code == 401


def test_a_bundle_needs_one_published_subject(town, api):
    draft = make_walk(town.fair, is_published=False)
    place_at(east(5), city="Atlantis", is_published=False)
    both = {"walk_id": town.walk.pk, "city": "Zurich"}
    elsewhere = {"city": "Zurich", "country": "NL"}
    for body in [{}, both, elsewhere, {"walk_id": draft.pk}, {"city": "Atlantis"}]:
        assert refusal(post(api, "bundles/", **body))[0] == 400
    assert not Bundle.objects.exists()


@pytest.mark.parametrize("limit", ["count", "size"])
def test_apps_cannot_use_up_the_curators_room(town, api, admin_client, monkeypatch, limit):
    post(api, "bundles/", city="Zurich")
    if limit == "count":
        monkeypatch.setattr(subjects, "MAX_BUNDLES", 1)
        assert "A curator can make this one" in post(api, "bundles/", walk_id=town.walk.pk).text
    else:
        run_jobs(update_bundles)
        Bundle.objects.update(size_bytes=jobs.MAX_TOTAL_BYTES)
    admin_client.post("/admin/guides/bundle/add/", {"walk": town.walk.pk, "tracks_per_place": 5})
    run_jobs(update_bundles)
    assert listed(api, "bundles/", "status") == ["ready", "ready"]


def test_an_apps_bundle_goes_once_nobody_wants_it(town, api, admin_client):
    def left_after_a_month(action):
        Bundle.objects.exclude(asked_on=None).update(asked_on=timezone.localdate() - timedelta(31))
        action()
        update_bundles.enqueue()
        run_jobs(update_bundles)
        return listed(api, "bundles/", "kind")

    city = post(api, "bundles/", city="Zurich").json()
    post(api, "bundles/", walk_id=town.walk.pk)
    assert left_after_a_month(lambda: api.get(city["url"])) == ["city"]
    admin_client.post(f"/admin/guides/bundle/{city['id']}/change/", {"tracks_per_place": 5})
    assert left_after_a_month(lambda: None) == ["city"]
