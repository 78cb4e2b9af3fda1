import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from apps.api.models import ApiKey
from apps.catalog.models import Rights, Track
from tests.factories import make_place, make_track

pytestmark = pytest.mark.django_db


@pytest.fixture
def api(db):
    output = io.StringIO()
    call_command("create_api_key", "guide", stdout=output)
    return Client(headers={"Authorization": f"Api-Key {output.getvalue().strip()}"})


@pytest.fixture
def place(db):
    make_track("Air", "Bach", "Quartet", tags="Calm", genre="Classical", licence="CC0")
    make_track("Jig", tags="Bouncy", genre="Folk")
    place = make_place(city="Leipzig", country="DE", tags="Calm")
    call_command("rank", "--all")
    return place


@pytest.mark.parametrize("header", ["", "Api-Key", "Api-Key wrong.key", "Api-Key é"])
@pytest.mark.parametrize("path", ["", "places/", "tracks/", "places/1/recommendations/"])
def test_no_valid_key_gets_no_data(admin_client, header, path):
    assert admin_client.get(f"/api/v1/{path}", headers={"Authorization": header}).status_code == 401


@pytest.mark.parametrize(
    "change", [{"revoked": True}, {"expiry_date": timezone.now() - timedelta(1)}]
)
def test_a_revoked_or_expired_key_stops_working(api, change):
    assert api.get("/api/v1/places/").status_code == 200
    ApiKey.objects.update(**change)
    assert api.get("/api/v1/places/").status_code == 401


def test_recommendations_come_with_reasons_audio_and_attribution(api, place):
    air = Track.objects.get(title="Air")
    assert api.get(f"/api/v1/places/{place.pk}/recommendations/").json() == {
        "method": "curated",
        "missing": None,
        "results": [
            {
                "track_id": air.pk,
                "title": "Air",
                "musicians": ["Bach", "Quartet"],
                "score": 1,
                "reasons": ["shares Calm"],
                "duration_s": 30,
                "audio_url": f"http://testserver/audio/{air.pk}/",
                "attribution": "“Air” by Bach, Quartet (CC0)",
            }
        ],
    }


def test_withdrawn_rights_remove_the_audio_address_at_once(api, place):
    Track.objects.update(rights=Rights.WITHHELD)
    for path in ["tracks/", f"places/{place.pk}/recommendations/"]:
        assert api.get(f"/api/v1/{path}").json()["results"][0]["audio_url"] is None


def test_drafts_never_show(api):
    draft = make_place(is_published=False)
    assert api.get("/api/v1/places/").json()["results"] == []
    for path in ["", "recommendations/"]:
        assert api.get(f"/api/v1/places/{draft.pk}/{path}").status_code == 404


def test_lists_are_searched_and_filtered(api, place):
    def found(query):
        return [item["tags"] for item in api.get(f"/api/v1/{query}").json()["results"]]

    assert found("places/?country=de") == found("tracks/?search=bach") == [["Calm"]]
    assert found("tracks/?genre=folk") == [["Bouncy"]]
    assert found("places/?city=Rome") == []
    assert api.get(f"/api/v1/places/{place.pk}/").json()["tags"] == ["Calm"]


@pytest.mark.parametrize(
    "query", ["search=st marys lodz", "search=ŁÓDŹ", "city=łódź", "city=Lodz", "kind=KOŚCIÓŁ"]
)
def test_places_are_found_whatever_the_case_accents_and_punctuation(api, place, query):
    make_place("St. Mary’s", city="Łódź", kind="kościół")
    make_place("St. Mary’s", city="Łódź", kind="kościół", is_published=False)
    found = api.get(f"/api/v1/places/?{query}").json()
    assert (found["count"], found["results"][0]["name"]) == (1, "St. Mary’s")


def test_a_genre_is_spelt_as_freely_as_in_recommendations(api, place):
    make_track("Beat", genre="Hip Hop")
    assert api.get("/api/v1/tracks/?genre=hip-hop").json()["count"] == 1
    assert api.get("/api/v1/tracks/?genre=polka").json()["count"] == 0


@pytest.mark.parametrize("query", ["method=best", "limit=0", "limit=101", "genres=Polka"])
def test_a_bad_option_is_named(api, place, query):
    reply = api.get(f"/api/v1/places/{place.pk}/recommendations/?{query}")
    assert (reply.status_code, list(reply.json())[2:]) == (400, [query.split("=")[0]])


@pytest.mark.parametrize("path", ["places/", "tracks/"])
def test_a_list_takes_a_fixed_number_of_queries(api, django_assert_max_num_queries, path):
    for number in range(15):
        make_track(f"T{number}", f"M{number}", tags="Calm", genre="Jazz")
        make_place(f"P{number}", tags="Calm")
    with django_assert_max_num_queries(8):
        assert api.get(f"/api/v1/{path}").json()["count"] == 15


def test_the_schema_has_no_warnings_and_its_docs_are_public(client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")
    assert b"recommendations" in client.get("/api/v1/schema/").content
    assert "https://" not in client.get("/api/v1/docs/").text
