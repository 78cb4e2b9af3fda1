import json

import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.catalog.models import Place, Rights, Track
from apps.guides.exports import FORMATS
from apps.guides.jobs import update_bundles
from apps.guides.models import Bundle, Walk
from tests.factories import run_jobs
from tests.guides.factories import east, gpx_of, make_walk

WALKS, BUNDLES = "/admin/guides/walk/", "/admin/guides/bundle/"


def save(client, walk, **changes):
    form = client.get(address := f"{WALKS}{walk.pk}/change/").context["adminform"].form
    values = {field.name: field.value() for field in form if field.value() is not None}
    return client.post(address, values | changes)


def visits(walk):
    return list(walk.stops.values_list("place__name", "visit_s"))


def test_a_gpx_file_sets_the_route_and_the_stops_and_keeps_their_times(town, admin_client):
    walk = make_walk(town.fair)
    file = SimpleUploadedFile("walk.gpx", gpx_of([east(300), east(-100)]))
    assert save(admin_client, walk, gpx=file).status_code == 302
    assert visits(walk) == [("Memorial", 300), ("Fair", 120)]

    save(admin_client, walk, name="Renamed")
    assert len(Walk.objects.get(name="Renamed").route) == 2
    save(admin_client, walk, forget_route="on")
    assert (Walk.objects.get(name="Renamed").route, len(visits(walk))) == ([], 2)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"itinerary": "[]"}, "at least one stop"),
        ({"itinerary": "[[1, -5]]"}, "could not be read"),
        ({"itinerary": "[[999999, 5]]"}, "no place with the id"),
        ({"gpx": SimpleUploadedFile("walk.gpx", b"<kml/>")}, "not GPX"),
        ({"speed_km_h": 0}, "greater than or equal to 1"),
    ],
)
def test_a_faulty_form_says_why_and_changes_nothing(town, admin_client, changes, message):
    assert message in save(admin_client, town.walk, **changes).text
    assert visits(town.walk) == [("Fair", 120), ("Memorial", 120)]


def test_only_a_real_change_makes_a_walk_the_curators_own(town, admin_client):
    save(admin_client, town.walk)
    assert Walk.objects.get().edited == []
    save(admin_client, town.walk, itinerary=json.dumps([[town.fair.pk, 60]]))
    assert Walk.objects.get().edited == ["itinerary"]


def test_the_page_names_the_stops_that_are_left_out_and_keeps_them(town, admin_client):
    Place.objects.filter(name="Memorial").update(is_published=False)
    assert "position: Memorial." in admin_client.get(f"{WALKS}{town.walk.pk}/change/").text
    save(admin_client, town.walk)
    assert len(visits(town.walk)) == 2


def test_each_page_needs_its_permission(town, client):
    client.force_login(user := User.objects.create(username="viewer", is_staff=True))
    exports = [f"{WALKS}{town.walk.pk}/export.{suffix}" for suffix in FORMATS]
    others = [f"{WALKS}places/?search=a", f"{BUNDLES}1/download/"]
    assert {client.get(address).status_code for address in exports + others} == {403}

    user.user_permissions.add(Permission.objects.get(codename="view_walk"))

    assert all("http://testserver/audio/" in client.get(address).text for address in exports)
    assert "At <a" in client.get(f"{WALKS}{town.walk.pk}/change/").text
    assert "Old Town" in client.get(WALKS).text
    assert {client.get(address).status_code for address in others} == {403}


def test_a_curator_makes_a_bundle_and_cannot_download_it_once_withdrawn(town, admin_client):
    def add(**fields):
        return admin_client.post(f"{BUNDLES}add/", {"tracks_per_place": 2, **fields})

    assert "not both" in add().text
    assert "No published place" in add(city="Atlantis").text
    assert add(city="zurich").status_code == add(walk=town.walk.pk).status_code == 302
    assert "has a bundle already" in add(city="ZÜRICH").text
    run_jobs(update_bundles)
    city = Bundle.objects.get(country="CH")
    admin_client.post(f"{BUNDLES}{city.pk}/change/", {"tracks_per_place": 1})
    run_jobs(update_bundles)
    assert [len(held) for _, held, _ in Bundle.objects.get(country="CH").holdings] == [1, 1]
    assert admin_client.get(BUNDLES).text.count(">Download<") == 2
    assert admin_client.get(f"{BUNDLES}{city.pk}/download/")["Content-Type"] == "application/zip"

    Track.objects.update(rights=Rights.WITHHELD)

    refused = admin_client.get(f"{BUNDLES}{city.pk}/download/", follow=True)
    assert "no longer cleared" in refused.text


def test_deleting_a_place_names_the_walks_that_lose_a_stop(town, admin_client):
    page = admin_client.get(f"/admin/catalog/place/{town.fair.pk}/delete/")
    assert "Fair, on the walk Old Town" in page.text
