"""A place's music policy, tried on every way by which music leaves the site."""

import io
import json
from dataclasses import fields
from itertools import product
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from apps.catalog.models import Genre, Place, Rights, Track
from apps.core.storage import media
from apps.guides.bundles.subjects import bundle_for
from apps.guides.models import Bundle
from apps.guides.playlists import PARTING_M, playlist_for
from apps.jobs.progress import Progress
from apps.knowledge.sources import import_file
from apps.recommendations import listings
from apps.recommendations.models import Feedback, Method, Rule
from apps.recommendations.options import RankingOptions
from apps.recommendations.policy import Hold
from apps.tagging.survey import open_to_taggers
from tests.api.clients import client_with_key
from tests.evaluation.people import Person, open_study, refusal
from tests.factories import predict
from tests.guides.factories import east, make_tracks, make_walk, place_at
from tests.guides.test_bundles import update
from tests.recommendations.test_methods import BACH, FACTS

pytestmark = pytest.mark.django_db

WISHES = [
    {},
    {"limit": 25},
    {"genres": "classical"},
    {"genres": "rock"},
    {"genres": "rock", "lean": True},
    {"balance": 0},
    {"balance": 1},
    {"exclude": "1,2,3"},
    {"min_duration_s": 1},
    {"max_duration_s": 1000},
    {"playable": True},
    {"instrumental": True},
    {"seed": 7},
]
HOLDS = {
    Hold.SILENCE: {"music_policy": "silence"},
    Hold.REMEMBRANCE: {"suggested_sensitivity": "remembrance"},
    Hold.UNAPPROVED: {"music_policy": "approved_only"},
    Hold.UNCHECKED: {"suggested_sensitivity": ""},
}
every_hold = pytest.mark.parametrize("hold", HOLDS)
STUDY = {"methods": ["tag", "auto_tag"]}


@pytest.fixture
def town(tmp_path):
    """A walk from a fair past a field to a market. All three play, until a test says otherwise."""
    (tmp_path / "facts.ttl").write_text(FACTS)
    import_file(tmp_path / "facts.ttl", Progress())
    fair, field, market = (
        place_at(east(400 * number), name, tags, city="Leipzig")
        for number, (name, tags) in enumerate(
            [("Fair", "Bright Warm"), ("Field", "Sad Dark"), ("Market", "Bright Open")]
        )
    )
    quiet = {"genre": "Classical", "composer": BACH, "suggested_voice": "instrumental"}
    kinds = {
        "Sad Dark": (14, quiet),
        "Sad Dark Heavy": (3, {"genre": "Rock", "suggested_voice": "voice"}),
        "Bright Warm Open": (20, {"genre": "Folk"}),
    }
    tracks = {}
    for tags, (count, traits) in kinds.items():
        tracks[tags] = make_tracks(count, tags, duration_s=70, **traits)
        for track in tracks[tags]:
            predict(track, tags)
    call_command("rank", "--all")
    laments, riffs, _ = tracks.values()
    walk = make_walk(fair, field, market)
    return SimpleNamespace(field=field, laments=laments, riffs=riffs, walk=walk)


@pytest.fixture
def api():
    return client_with_key()


def change(place, **values):
    """With no signal and no job, so only what is asked at each request can know of it."""
    Place.objects.filter(pk=place.pk).update(**values)
    place.refresh_from_db()


def answers(api, place, methods=Method.values):
    """Yield the place's tracks and `missing`, from both endpoints, by each method and wish."""
    here = {"lat": place.latitude, "lon": place.longitude, "places": 1}
    for method, wish in product(methods, WISHES):
        asked = {"method": method, **wish}
        direct = api.get(f"/api/v1/places/{place.pk}/recommendations/", asked).json()
        yield {track["track_id"] for track in direct["results"]}, direct["missing"]
        (near,) = api.get("/api/v1/nearby/", asked | here).json()["results"]
        yield {track["track_id"] for track in near["recommendations"]}, near["missing"]


def heard(api, place, methods=Method.values):
    return {pk for track_ids, _ in answers(api, place, methods) for pk in track_ids}


def sounding(walk, start_s, end_s):
    """Return the tracks of a walk's document that sound at any time in a span."""
    parts = [stop[part] for stop in walk["stops"] for part in ("way", "visit")]
    return {
        track["track_id"]
        for part in parts
        for track in part["tracks"]
        if track["start_s"] < end_s - 0.2 and track["start_s"] + track["play_s"] > start_s + 0.2
    }


def ids(tracks):
    return {track.pk for track in tracks}


def manifest_of(bundle):
    with ZipFile(io.BytesIO(b"".join(media.chunks(bundle.file.name)))) as archive:
        return json.loads(archive.read("manifest.json"))


def test_every_wish_is_tried():
    assert {field.name for field in fields(RankingOptions)} - {"among"} <= set().union(*WISHES)


@every_hold
@pytest.mark.once
def test_no_method_wish_or_pin_gets_music_for_a_held_place(town, api, hold):
    assert ids(town.laments + town.riffs) <= heard(api, town.field, ["curated"])
    Rule.objects.create(kind="pin", place=town.field, track=town.laments[0])
    change(town.field, **HOLDS[hold])
    assert all(answer == (set(), hold.label) for answer in answers(api, town.field))


@pytest.mark.parametrize("hold", [Hold.SILENCE, Hold.REMEMBRANCE])
def test_the_command_line_says_why_a_place_is_held(town, hold):
    change(town.field, **HOLDS[hold])
    for method in Method.values:
        call_command("recommend", "Field", "--method", method, stdout=(out := io.StringIO()))
        assert out.getvalue().strip() == hold.label


def test_the_command_line_checks_a_new_place_before_it_answers(town):
    change(town.field, suggested_sensitivity="", kind="war cemetery")
    call_command("recommend", "Field", stdout=(out := io.StringIO()))
    assert out.getvalue().strip() == Hold.REMEMBRANCE.label


@every_hold
def test_no_track_leads_to_a_held_place_and_no_opinion_is_taken(town, api, client, hold):
    track = town.field.listing.tracks.first()

    def mentions():
        urls = [f"/api/v1/tracks/{track.pk}/places/", f"/tracks/{track.pk}/"]
        return [town.field.slug in api.get(url).text for url in urls]

    assert mentions() == [True, True]
    change(town.field, **HOLDS[hold])
    assert mentions() == [False, False]

    said = {"place_id": town.field.pk, "track_id": track.pk, "suits": True}
    assert hold.label in api.post("/api/v1/feedback/", said, "application/json").json()["detail"]
    reply = client.post(f"/places/{town.field.pk}/feedback/", {"track": track.pk, "suits": "True"})
    assert (reply.status_code, "was not saved" in reply.text) == (400, True)
    assert not Feedback.objects.exists()


@every_hold
def test_a_held_places_page_invites_nobody_to_play_or_tag(town, client, hold):
    change(town.field, **HOLDS[hold])
    page = client.get(town.field.get_absolute_url()).text
    for invitation in ["/audio/", "how places feel", "its music", "Music chosen", "Sad Dark 0"]:
        assert invitation not in page
    heading = {Hold.SILENCE: "A place of silence", Hold.REMEMBRANCE: "A place of remembrance"}
    assert heading.get(hold, "No music yet") in page
    if hold in heading:
        assert "/tag/" not in page
        assert "/play/" not in page
        assert "hear its music" not in client.get(f"{town.field.get_absolute_url()}sign/").text
        assert town.field not in open_to_taggers("place")


@every_hold
@pytest.mark.once
def test_a_walk_is_silent_to_at_and_from_a_held_stop(town, api, hold):
    change(town.field, **HOLDS[hold])
    stops = {"stops": [{"place_id": stop.place_id} for stop in town.walk.stops.all()]}
    for wish in WISHES:
        for reply in [
            api.get(f"/api/v1/walks/{town.walk.pk}/", wish),
            api.post("/api/v1/walks/playlist/", stops, "application/json", query_params=wish),
        ]:
            _, field, market = (walk := reply.json())["stops"]
            assert not sounding(walk, field["way"]["start_s"], market["visit"]["start_s"])
            assert field["missing"] == hold.label
    playlist = playlist_for(town.walk)
    assert [bool(stop.visit.tracks) for stop in playlist.stops] == [True, False, True]
    assert playlist.missing is None
    assert hold.label in playlist_for(make_walk(town.field)).missing


@every_hold
@pytest.mark.once
def test_an_m3u_ends_before_a_held_stop_since_players_do_not_wait(town, api, hold):
    change(town.field, **HOLDS[hold])
    lines = api.get(f"/api/v1/walks/{town.walk.pk}/?format=m3u").text.splitlines()
    first = town.walk.stops.first().place
    assert {line for line in lines if line.startswith("#EXTGRP")} == {f"#EXTGRP:At {first}"}
    assert hold.label in lines[-2]


@every_hold
@pytest.mark.parametrize("kind", ["walk", "city"])
@pytest.mark.once
def test_a_built_bundle_is_withdrawn_and_built_again_without_the_held_place(town, api, hold, kind):
    bundle_for(**{kind: town.walk if kind == "walk" else "Leipzig"}).save()
    url = f"/api/v1/bundles/{update().pk}/download/"
    assert api.head(url).status_code == 200
    change(town.field, **HOLDS[hold])
    assert api.head(url).status_code == 410

    places = {place["name"]: place for place in manifest_of(update())["places"]}
    assert (places["Field"]["recommendations"], places["Field"]["missing"]) == ([], hold.label)
    assert places["Market"]["recommendations"]
    assert api.head(url).status_code == 200


def test_silencing_a_stop_without_music_still_withdraws_the_music_around_it(town, api):
    Track.objects.filter(pk__in=ids(town.laments + town.riffs)).delete()
    bundle_for(town.walk).save()
    assert not update().holdings[1][1]
    change(town.field, music_policy="silence")
    assert api.get(f"/api/v1/bundles/{Bundle.objects.get().pk}/").json()["status"] == "withdrawn"


@every_hold
def test_a_frozen_study_stops_playing_for_a_held_place(town, hold):
    Place.objects.exclude(pk=town.field.pk).update(is_published=False)
    person = Person(study := open_study(**STUDY))
    audio = f"{study.get_absolute_url()}audio/{person.step.pk}/1/"
    assert person.client.head(audio).status_code == 200
    change(town.field, **HOLDS[hold])
    assert person.client.head(audio).status_code == 404
    assert "Field" not in person.look()
    assert person.has_finished
    if hold != Hold.UNCHECKED:  # Drawing checks it first.
        assert "silent" in refusal("suiting", slug="two", **STUDY)


def test_a_frozen_study_deals_no_rock_once_its_place_is_one_of_worship(town):
    Place.objects.exclude(pk=town.field.pk).update(is_published=False)
    study = open_study(methods=["genre", "knowledge"])
    change(town.field, sensitivity="worship")
    rocker, other = Person(study), Person(study, "10.0.0.2")
    rocker.answer(genres=["Rock"])
    other.answer(genres=["Rock", "Classical"])
    assert rocker.has_finished
    assert {hearing.track_id for hearing in other.step.hearings.all()} <= ids(town.laments)


def test_silence_outranks_an_approved_list(town, api, admin_user):
    listings.approve(town.field, admin_user)
    change(town.field, music_policy="silence")
    assert not heard(api, town.field)
    change(town.field, music_policy="")
    assert heard(api, town.field, ["curated"])


@pytest.mark.parametrize(
    ("values", "methods"), [({}, ["curated"]), ({"sensitivity": "remembrance"}, Method.values)]
)
@pytest.mark.once
def test_no_wish_adds_to_an_approved_list(town, api, admin_user, values, methods):
    change(town.field, **values)
    listings.approve(town.field, admin_user)
    approved = ids(town.field.listing.tracks.all())
    assert len(approved) == 10
    assert heard(api, town.field, methods) == approved
    for wish in WISHES:
        walk = api.get(f"/api/v1/walks/{town.walk.pk}/", wish).json()
        _, field, market = walk["stops"]
        assert sounding(walk, field["way"]["start_s"], market["way"]["start_s"]) <= approved


def test_an_approved_list_that_may_not_play_is_empty_and_says_why(town, api, client, admin_user):
    listings.approve(town.field, admin_user)
    town.field.listing.tracks.update(rights=Rights.WITHHELD)
    url = f"/api/v1/places/{town.field.pk}/recommendations/"
    answer = api.get(url, {"playable": True}).json()
    assert answer["results"] == []
    assert answer["missing"] == "No track on this place's approved list is cleared for playing."
    assert "meets these wishes" in api.get(url, {"genres": "jazz"}).json()["missing"]
    assert "/audio/" not in client.get(town.field.get_absolute_url()).text

    playlist = playlist_for(make_walk(town.field))
    assert playlist.tracks == []
    assert answer["missing"] in playlist.missing
    bundle_for(city="Leipzig").save()
    assert [held for pk, held, _ in update().holdings if pk == town.field.pk] == [[]]


def test_approving_a_list_withdraws_a_bundle_that_has_other_music(town, api, admin_user):
    bundle_for(make_walk(town.field, visit_s=1000)).save()
    url = f"/api/v1/bundles/{update().pk}/download/"
    listings.approve(town.field, admin_user)
    assert api.head(url).status_code == 410


def test_the_next_stops_music_starts_some_way_from_a_place_of_remembrance(town, admin_user):
    change(town.field, sensitivity="remembrance")
    listings.approve(town.field, admin_user)
    _, field, market = playlist_for(town.walk).stops
    assert field.visit.tracks
    assert market.way.tracks[0].start_s == pytest.approx(market.way.start_s + PARTING_M)


@pytest.mark.parametrize("values", [{"sensitivity": "worship"}, {"music_policy": "instrumental"}])
@pytest.mark.once
def test_a_restraint_holds_at_once_for_every_method_wish_and_wide_pin(town, api, values):
    Rule.objects.create(kind="pin", place=town.field, genre=Genre.objects.get(name="Rock"))
    Rule.objects.create(kind="pin", track=town.riffs[0])
    call_command("rank", "--all")
    bundle_for(town.walk).save()
    url = f"/api/v1/bundles/{update().pk}/download/"
    change(town.field, **values)

    assert heard(api, town.field) == ids(town.laments)
    assert api.head(url).status_code == 410
    walk = api.get(f"/api/v1/walks/{town.walk.pk}/").json()
    _, field, market = walk["stops"]
    assert set() < sounding(walk, field["way"]["start_s"], market["way"]["start_s"])
    assert sounding(walk, field["way"]["start_s"], market["way"]["start_s"]) <= ids(town.laments)
