"""The home page, the map, and approving and overruling in the admin."""

from datetime import timedelta

import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog.geo import longitude_spans
from apps.catalog.models import Rights
from apps.recommendations import listings
from apps.recommendations.models import Listing, Rule
from tests.factories import make_place, make_track
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db


def concerns(client):
    cache.clear()
    return client.get("/admin/").context["concerns"]


def test_each_concern_on_the_home_page_leads_to_its_items(admin_client):
    make_place("Bare")
    make_place("Crypt", tags="Dark")
    for number in range(10):
        make_place(f"Chapel {number}", tags="Calm")
    make_track("Dirge", tags="Dark", rights=Rights.BY_LICENCE)
    make_track("Air", "Bach", tags="Calm", rights_until=timezone.localdate() + timedelta(5))
    call_command("rank", "--all")
    found = {
        concern.title.split(",")[0]: list(
            map(str, admin_client.get(concern.url).context["cl"].result_list)
        )
        for concern, _ in concerns(admin_client)
        if "attention" in concern.url
    }
    assert found == {
        "Places without tags": ["Bare"],
        "Places without playable music": ["Bare", "Crypt"],
        "Tracks awaiting rights": ["Dirge"],
        "Rights that end within 30 days": ["Air"],
        "Musicians heard at more than half of the places": ["Bach"],
    }


def test_the_checklist_follows_the_users_own_work(admin_client):
    make_place(is_demo=True)
    make_track()
    steps = admin_client.get("/admin/").context["steps"]
    assert [step.is_done for step in steps[:3]] == [False, True, True]


def test_a_list_is_approved_on_its_page_and_changes_are_accepted_in_bulk(admin_client):
    place, air = make_place(tags="Calm"), make_track("Air", tags="Calm")
    make_track("Jig", tags="Bouncy")
    call_command("rank", "--all")
    admin_client.post(f"/admin/catalog/place/{place.pk}/approval/", {"approve": air.pk})
    make_track("Hymn", tags="Calm")
    call_command("rank", "--all")

    ((concern, _),) = concerns(admin_client)
    assert "In: Hymn" in admin_client.get(concern.url).text
    music = f"/admin/catalog/place/{place.pk}/music"
    assert "Play Hymn" not in admin_client.get(f"{music}/curated/").text
    assert "Play Hymn" in admin_client.get(f"{music}/waiting/").text
    assert "Auto-tag" in admin_client.get(f"{music}/side-by-side/").text

    accept = {"action": "accept", "_selected_action": place.pk}
    admin_client.post(concern.url, OpenPage(admin_client, concern.url).values | accept)
    assert len(Listing.objects.get().approved) == 2


@pytest.mark.parametrize("action", ["accept", "follow"])
def test_a_bulk_action_leaves_a_list_that_it_never_showed(admin_client, admin_user, action):
    place = make_place(tags="Calm")
    make_track("Jig", tags="Bouncy")

    def add(title, *, approve):
        make_track(title, tags="Calm")
        call_command("rank", "--all")
        if approve:
            listings.approve(place, admin_user)

    add("Air", approve=True)
    add("Hymn", approve=False)
    page = OpenPage(admin_client, "/admin/recommendations/listing/")
    add("Psalm", approve=action == "follow")
    before = Listing.objects.get().approved

    chosen = {"action": action, "_selected_action": place.pk}
    assert "while you looked" in admin_client.post(page.url, page.values | chosen, follow=True).text
    assert "not on the page" in admin_client.post(page.url, chosen, follow=True).text
    assert Listing.objects.get().approved == before


def test_a_rule_needs_a_reason_and_one_target_and_keeps_its_author(admin_client, admin_user):
    rule = {"kind": "ban", "position": 1, "track": make_track(genre="Pop").pk}
    for faulty in [rule, {**rule, "reason": "No", "genre": 1}]:
        assert admin_client.post("/admin/recommendations/rule/add/", faulty).status_code == 200
    admin_client.post("/admin/recommendations/rule/add/", {**rule, "reason": "Too loud"})
    assert Rule.objects.get().author == admin_user


@pytest.mark.parametrize(
    ("west", "east", "names"),
    [
        (-241, 1108, {"Fiji", "Samoa", "Rome"}),
        (170, 190, {"Fiji", "Samoa"}),
        (170, -170, {"Fiji", "Samoa"}),
        (370, 375, {"Rome"}),
    ],
)
def test_the_map_finds_places_however_far_it_has_turned(admin_client, west, east, names):
    for name, longitude in [("Fiji", 178), ("Samoa", -172), ("Rome", 12)]:
        make_place(name, latitude=0, longitude=longitude)
    box = {"west": west, "east": east, "south": -95, "north": 95}
    results = admin_client.get("/admin/catalog/place/map/", box).json()["results"]
    assert {marker["name"] for marker in results} == names


def test_the_map_gathers_near_places_into_one_marker(admin_client):
    for offset in (0, 0.001):
        make_place(latitude=50 + offset, longitude=10)
    box = {"west": 0, "east": 33, "south": 40, "north": 60}
    (marker,) = admin_client.get("/admin/catalog/place/map/", box).json()["results"]
    assert marker["count"] == 2


@given(st.integers(-1000, 1000), st.integers(0, 400), st.integers(-180, 180))
def test_spans_hold_exactly_the_longitudes_that_a_map_shows(west, width, longitude):
    shown = any(west <= longitude + 0.5 + 360 * turns <= west + width for turns in range(-4, 6))
    point = (longitude + 0.5 + 180) % 360 - 180
    assert any(a <= point <= b for a, b in longitude_spans(west, west + width)) == shown
