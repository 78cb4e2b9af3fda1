import pytest
from django.urls import reverse

from apps.catalog.models import Place
from apps.guides.models import LostStop, Stop, Walk
from apps.guides.stops import save_walk
from apps.imports.item_edits import ApiClient, change_place
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from tests.visitors.conftest import make_walk, town  # noqa: F401

pytestmark = pytest.mark.django_db

LOSS = "Up the hill</a> no longer stops at “Fairground”"
PLACES = "/admin/catalog/place/"


def act(client, action, place, **more):
    return client.post(PLACES, {"action": action, "_selected_action": place.pk, **more})


def unpublish(client, place):
    asked = act(client, "unpublish", place)
    assert "will lose stops, and need new signs: “Up the hill”" in asked.text
    act(client, "unpublish", place, asked=1, counted=asked.context["form"].token)


def import_as_draft(client, place):
    sheet = f"uuid,name,is_published\n{place.uuid},{place.name},no"
    import_places("a.csv", sheet.encode(), Progress())


ROUTES = {
    "action": unpublish,
    "sheet": import_as_draft,
    "api": lambda _, place: change_place(place, {"is_published": False}, ApiClient("App", "a")),
    "position": lambda _, p: Place.objects.filter(pk=p.pk).update(latitude=None, longitude=None),
    "deletion": lambda client, place: client.post(f"{PLACES}{place.pk}/delete/", {"post": "yes"}),
    "deletions": lambda client, place: act(client, "delete_selected", place, post="yes"),
}


@pytest.mark.parametrize("route", ROUTES)
def test_a_curator_is_told_of_a_lost_stop_until_they_dismiss_it(admin_client, town, route):  # noqa: F811
    make_walk("Draft", town.places, is_published=False)
    ROUTES[route](admin_client, town.fair)
    page = admin_client.get(PLACES).text
    assert LOSS in page
    assert reverse("walk-signs", args=[town.walk.slug]) in page

    shown = LostStop.objects.get().pk
    town.keep.delete()
    admin_client.post(reverse("admin:guides_walk_dismiss"), {"lost": [shown, "x"]})
    page = admin_client.get("/admin/").text
    assert LOSS not in page
    assert "no longer stops at “Old Keep”" in page


def test_a_stop_that_is_back_or_was_always_a_draft_is_no_loss(admin_client, town):  # noqa: F811
    for is_published in (False, True):
        town.fair.is_published = is_published
        town.fair.save()
        save_walk(Walk(name="Planned"), [Stop(place=town.fair)])
        town.chapel.latitude += 0.001
        town.chapel.save()
        assert admin_client.get(PLACES).text.count("no longer stops") == (not is_published)
    town.walk.delete()
    assert not LostStop.objects.exists()


def test_a_place_that_would_follow_itself_is_one_stop(client, town):  # noqa: F811
    walk = make_walk("There and back", [town.chapel, town.fair, town.chapel, town.keep])
    walk.stops.filter(position=2).update(visit_s=120)
    Place.objects.filter(pk=town.fair.pk).update(is_published=False)
    town.walk.delete()
    stops = client.get(walk.get_absolute_url()).context["playlist"].stops
    assert [(s.place, s.visit.duration_s) for s in stops] == [(town.chapel, 120), (town.keep, 60)]
    assert "2 stops" in client.get("/walks/").text
    assert "Stop 3" not in client.get(f"{walk.get_absolute_url()}signs/").text
