"""What holds for every address: errors, caching and other origins."""

import httpx
import pytest

from apps.api.parsers import MAX_JSON_BYTES, MAX_UPLOAD_BYTES
from apps.catalog.models import Place, Track
from tests.api.clients import make_key, refusal
from tests.factories import make_place

pytestmark = pytest.mark.django_db

BAD_OPTIONS = {
    "nearby/?lat=0&lon=0&": [
        *("lat=nan", "lat=91", "lon=inf", "lon=-181", "lat=1e999", "lat=", "radius_m=-1"),
        *("places=21", "method=best", "limit=0", f"limit={'9' * 5000}", "genres=Polka"),
        *("balance=nan", "exclude=1,x", f"exclude={'9' * 30}", f"seed={'9' * 30}", "lean=maybe"),
        *("min_duration_s=9&max_duration_s=1", f"exclude={','.join(map(str, range(1001)))}"),
    ],
    "places/?": [
        *("search=%00", "city=%ED%A0%80", "country=%FF", f"search={'x' * 1001}", "tags=loud"),
        *("bbox=1,2,3", "bbox=nan,0,1,1", "bbox=0,5,1,1", "page=0", "page_size=many"),
    ],
    "tracks/?": [f"musician={'9' * 30}", f"page={'9' * 30}"],
    "match/?": ["tags=", "tags=,"],
}


def test_a_bad_option_is_named(api):
    for path, options in BAD_OPTIONS.items():
        for option in options:
            reply = api.get(f"/api/v1/{path}{option}")
            assert refusal(reply) == (400, "invalid", option.partition("=")[0]), option[:50]


def test_a_bad_body_is_refused_and_saves_nothing(writer):
    for body, expected in {
        b"{": (400, "parse_error"),
        b"\xff": (400, "parse_error"),
        b"[" * 100_000: (400, "parse_error"),
        b'{"name": "\\ud800"}': (400, "parse_error"),
        b'{"name": "A", "latitude": NaN}': (400, "parse_error"),
        b'{"name": "A", "latitude": 1e999}': (400, "parse_error"),
        b"[]": (400, "invalid"),
        b"null": (400, "invalid"),
        b'{"name": "\\u0000"}': (400, "invalid", "name"),
        b'{"name": "A", "latitude": "nan"}': (400, "invalid", "latitude"),
        b'{"name": "A", "year": 99999999999999999999999}': (400, "invalid", "year"),
        b'{"name": "A", "tags": ["Calm", []]}': (400, "invalid", "tags.1"),
        b'{"name": "A", "detail": 1}': (400, "invalid"),
        b" " * (MAX_JSON_BYTES + 1): (413, "too_large"),
    }.items():
        reply = writer.post("/api/v1/places/", body, "application/json")
        assert refusal(reply) == expected, body[:50]
    assert not Place.objects.exists()


def test_every_other_error_has_the_same_format(api, writer):
    def upload(body, **headers):
        content_type = "multipart/form-data; boundary="
        return writer.generic("POST", "/api/v1/tracks/", body, content_type, **headers)

    for reply, expected in [
        (api.get("/api/v1/nothing/"), (404, "not_found")),
        (api.get(f"/api/v1/places/{'9' * 30}/"), (404, "not_found")),
        (api.get("/api/v1/places/?page=2"), (404, "not_found")),
        (api.delete("/api/v1/places/1/"), (405, "method_not_allowed")),
        (api.post("/api/v1/docs/"), (405, "method_not_allowed")),
        (api.get("/api/v1/places/", headers={"Accept": "image/png"}), (406, "not_acceptable")),
        (api.get("/api/v1/places/?" + "a=1&" * 2000), (400, "parse_error")),
        (writer.post("/api/v1/places/", "x", "text/plain"), (415, "unsupported_media_type")),
        (upload("x"), (400, "parse_error")),
        (upload("x", CONTENT_LENGTH=str(MAX_UPLOAD_BYTES + 1)), (413, "too_large")),
    ]:
        assert refusal(reply) == expected, reply.request


def test_a_body_in_chunks_is_not_taken_for_an_empty_one(served):
    headers = {"Authorization": f"Api-Key {make_key('--scopes', 'write')}"}
    address = f"{served}/api/v1/places/{make_place().pk}/"
    reply = httpx.patch(address, headers=headers, content=iter([b'{"name": "New"}']))
    assert (reply.status_code, reply.json()["code"]) == (411, "length_required")


def test_a_missing_slash_is_added(api):
    assert api.get("/api/v1/places?page=1").url == "/api/v1/places/?page=1"
    assert api.post("/api/v1/feedback").status_code == 308


def test_an_etag_holds_until_the_answer_changes(api, client):
    place = make_place()
    first = api.get("/api/v1/places/")
    unchanged = {"If-None-Match": first["ETag"]}
    again = api.get("/api/v1/places/", headers=unchanged)
    assert (again.status_code, again.content) == (304, b"")
    for reply in (first, again):
        assert (reply["ETag"], reply["Cache-Control"]) == (first["ETag"], "private, no-cache")
        assert {"Accept", "Accept-Language", "Authorization"} <= {*reply["Vary"].split(", ")}
    assert client.get("/api/v1/places/", headers=unchanged).status_code == 401
    place.delete()
    assert api.get("/api/v1/places/", headers=unchanged).status_code == 200


def test_only_chosen_origins_may_read_the_api_and_its_media(client, settings, church):
    def allowed(path, origin="https://app.example", method="get", **headers):
        reply = getattr(client, method)(path, headers={"Origin": origin, **headers})
        assert "Access-Control-Allow-Credentials" not in reply
        return reply.get("Access-Control-Allow-Origin") == origin

    assert not allowed("/api/v1/tags/")
    settings.CORS_ALLOWED_ORIGINS = ["https://app.example"]
    for path in ["/api/v1/tags/", "/api/v1/no/", Track.objects.first().audio_path, "/pictures/1/"]:
        assert allowed(path)
        assert allowed(path, method="options", **{"Access-Control-Request-Method": "GET"})
        assert not allowed(path, "https://other.example")
    assert not allowed("/admin/login/")
