import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.catalog.models import Place
from apps.core.versioned_cache import renew
from apps.curation.admin.place_filters import SUGGESTED
from apps.recommendations.models import Listing
from tests.factories import decide, make_place, predict, tag_ids

pytestmark = pytest.mark.django_db
URL = "/admin/catalog/place/"


@pytest.fixture(autouse=True)
def places():
    approval = {"approved": [], "approved_at": "2020-01-01T00:00Z"}
    wawel = make_place("Wawel", "Calm", kind="Castle", city="Kraków", country="PL")
    Listing.objects.create(place=wawel, **approval)
    prague = make_place("Prague", kind="castle", city="Praha", country="CZ")
    Listing.objects.create(place=prague, needs_review=True, **approval)
    predict(prague, "Calm Sad")
    decide(prague, rejected="Sad")
    make_place("Camp", city="KRAKOW", country="PL", suggested_sensitivity="remembrance")
    make_place("Graves", "Sad", sensitivity="remembrance", music_policy="silence")
    make_place("New", suggested_sensitivity="")


def shown(client, **query):
    return " ".join(place.name for place in client.get(URL, query).context["cl"].result_list)


def test_each_filter_shows_its_places(curator):
    for query, names in [
        ({"kind": "CASTLE"}, "Prague Wawel"),
        ({"city": " krakow "}, "Camp Wawel"),
        ({"city": "Atlantis"}, ""),
        ({"country": "PL", "kind": "castle", "city": "", "tag": "", "attention": ""}, "Wawel"),
        ({"country": "FR"}, ""),
        ({"tag": tag_ids("Calm")}, "Prague Wawel"),
        ({"tag": tag_ids("Sad")}, "Graves"),
        ({"tag": tag_ids("Dark")}, ""),
        ({"sensitivity": "remembrance"}, "Camp Graves"),
        ({"sensitivity": "suggested-remembrance"}, "Camp"),
        ({"sensitivity": "unchecked"}, "New"),
        ({"policy": "approved_only"}, "Camp"),
        ({"policy": "silence"}, "Graves"),
        ({"approval": "yes"}, "Prague Wawel"),
        ({"approval": "changed"}, "Prague"),
        ({"approval": "no"}, "Camp Graves New"),
        ({"approval": "needed", "country": "PL"}, "Camp"),
        ({"attention": "awaiting_approval"}, "Camp"),
    ]:
        assert shown(curator, **query) == names, query


@pytest.mark.parametrize("name", ["country", "tag", "sensitivity", "policy", "approval"])
def test_an_unknown_value_is_not_taken_for_all_places(curator, name):
    assert curator.get(URL, {name: "1) OR (1"}).url == f"{URL}?e=1"


def test_thousands_of_cities_add_no_query_and_little_to_the_page(curator):
    def visit():
        renew("places")
        with CaptureQueriesContext(connection) as queries:
            page = curator.get(URL, {"city": "Krakow", "tag": tag_ids("Calm"), "approval": "yes"})
        return len(queries), page.text.count("<option")

    visit()
    queries, options = visit()
    Place.objects.bulk_create(Place(name="Hall", city=f"Town {n}") for n in range(3000))
    assert visit() == (queries, options - 2 + SUGGESTED)
    assert shown(curator, city="town 2999") == "Hall"
