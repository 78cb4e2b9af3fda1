"""Setting a place's sensitivity and music policy, by form, sheet and API."""

import io

import pytest
from django.core.management import call_command

from apps.catalog.models import Place, Track
from apps.core.exceptions import ExpectedError
from apps.curation.attention import (
    awaiting_approval,
    changed_lists,
    remembering_unheard,
    remembering_with_changed_lists,
    without_playable_music,
)
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from apps.recommendations import listings
from tests.api.clients import client_with_key
from tests.factories import make_place, make_track

pytestmark = pytest.mark.django_db


def load(text):
    return import_places("places.csv", text.encode(), Progress())


def exported():
    call_command("export_places", stdout=(out := io.StringIO()))
    return out.getvalue()


def decisions():
    return list(Place.objects.values_list("sensitivity", "music_policy"))


def test_a_sheets_cells_are_decisions_however_they_are_spelt():
    load("name,Sensitivity,Music policy\nA,Remembrance,Approved only\nB,none,SILENCE\nC,,\n")
    assert decisions() == [("remembrance", "approved_only"), ("none", "silence"), ("", "")]


def test_a_cell_that_is_no_policy_names_those_that_are():
    with pytest.raises(ExpectedError, match="automatic, instrumental, approved_only or silence"):
        load("name,music_policy\nA,quiet\n")
    assert not Place.objects.exists()


def test_an_export_keeps_decisions_and_turns_no_suggestion_into_one():
    make_place("Cemetery", suggested_sensitivity="remembrance")
    make_place("Chapel", sensitivity="worship", music_policy="silence")
    sheet = exported()
    assert {change.outcome for change in load(sheet)} == {"unchanged"}
    Place.objects.all().delete()
    import_places("places.csv", sheet.encode(), Progress(), overwrite=True)
    assert decisions() == [("", ""), ("worship", "silence")]


def test_silence_set_in_an_export_outlives_the_original_sheet():
    load(original := "name,music_policy\nCamp,automatic\n")
    load(exported().replace("automatic", "silence"))
    load(original)
    assert decisions() == [("", "silence")]


def test_the_api_gives_what_is_in_force_and_takes_decisions():
    api = client_with_key("--scopes", "write")
    url = f"/api/v1/places/{make_place(suggested_sensitivity='remembrance').pk}/"

    def in_force(**sent):
        place = api.patch(url, sent, "application/json").json()
        return place["sensitivity"], place["music_policy"]

    assert in_force() == ("remembrance", "approved_only")
    assert in_force(sensitivity="none") == ("none", "automatic")
    assert in_force(music_policy="silence") == ("none", "silence")
    assert in_force(sensitivity="", music_policy="") == ("remembrance", "approved_only")
    assert api.patch(url, {"music_policy": "loud"}, "application/json").status_code == 400


@pytest.mark.parametrize(
    ("change", "decided"),
    [
        ({"description": "The site of a massacre."}, ("", "")),
        ({"name": "War Cemetery"}, ("", "")),
        ({"sensitivity": "remembrance"}, ("remembrance", "")),
        ({"music_policy": "silence"}, ("", "silence")),
    ],
)
def test_an_app_that_sends_a_place_back_decides_only_what_it_changed(change, decided):
    api, url = client_with_key("--scopes", "write"), f"/api/v1/places/{make_place().pk}/"
    read = api.get(url).json()
    sent = {name: read[name] for name in ("name", "description", "sensitivity", "music_policy")}
    assert api.patch(url, sent | change, "application/json").status_code == 200
    assert decisions() == [decided]


def test_the_api_gives_takes_and_filters_by_a_tracks_voice():
    api = client_with_key("--scopes", "write")
    make_track("Unknown")
    song = make_track("Song", suggested_voice="voice")
    assert [track["voice"] for track in api.get("/api/v1/tracks/").json()["results"]] == [
        "voice",
        None,
    ]
    api.patch(f"/api/v1/tracks/{song.pk}/", {"voice": "instrumental"}, "application/json")
    (found,) = api.get("/api/v1/tracks/?instrumental=true").json()["results"]
    assert (found["title"], found["voice"]) == ("Song", "instrumental")
    assert Track.objects.get(pk=song.pk).suggested_voice == "voice"


def test_a_curator_sees_the_suggestion_its_words_and_a_proposal(admin_client):
    make_track("Elegy", tags="Sad")
    grave = make_place(tags="Sad", suggested_sensitivity="remembrance", sensitivity_cues=["<obóz>"])
    call_command("rank", "--all")
    page = admin_client.get(f"/admin/catalog/place/{grave.pk}/change/").text
    for text in ["Remembrance, because of “&lt;obóz&gt;”.", "Elegy", "Approve this list"]:
        assert text in page


def test_home_lists_the_places_that_await_approval_and_not_the_silent(admin_user):
    make_track(tags="Sad")
    waiting, approved = (make_place(name, "Sad", sensitivity="remembrance") for name in "AB")
    make_place("Silent", sensitivity="remembrance", music_policy="silence")
    call_command("rank", "--all")
    listings.approve(approved, admin_user)
    assert list(awaiting_approval()) == [waiting]
    assert not without_playable_music()


def test_home_lists_a_list_that_was_approved_before_its_place_was_one_of_remembrance(admin_user):
    make_track(tags="Sad")
    make_track("Loud", tags="Sad Energetic")
    camp = make_place("Camp", "Sad")
    call_command("rank", "--all")
    listings.approve(camp, admin_user)
    Place.objects.update(suggested_sensitivity="remembrance")
    call_command("rank", "--all")
    assert list(remembering_with_changed_lists()) == [camp]
    listings.approve(Place.objects.get(), admin_user)
    assert not remembering_with_changed_lists()


def test_home_lists_a_memorial_that_a_sheet_lets_play_until_a_curator_settles_it():
    load("name,music_policy\nWar Cemetery,automatic\nMarket,automatic\n")
    Place.objects.filter(name="War Cemetery").update(suggested_sensitivity="remembrance")
    assert [place.name for place in remembering_unheard()] == ["War Cemetery"]
    remembering_unheard().update(sensitivity="remembrance")
    assert not remembering_unheard()


def test_the_list_of_places_shows_what_is_in_force_and_home_offers_no_memorial(admin_client):
    make_place("Camp", suggested_sensitivity="remembrance")
    market = make_place("Market")
    assert "Remembrance, approved only" in admin_client.get("/admin/catalog/place/").text
    assert list(admin_client.get("/admin/").context["places"]) == [market]


def test_a_silenced_places_list_awaits_no_review(admin_client, admin_user):
    make_track(tags="Sad")
    camp = make_place("Camp", "Sad")
    call_command("rank", "--all")
    listings.approve(camp, admin_user)
    make_track("New", tags="Sad")
    call_command("rank", "--all")
    assert changed_lists()
    Place.objects.update(music_policy="silence")
    assert not changed_lists()
    assert "Camp" not in admin_client.get("/admin/recommendations/listing/").text
