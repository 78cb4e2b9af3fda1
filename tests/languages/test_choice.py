"""Which language a request gets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core import languages
from apps.core.models import SiteIdentity
from tests.api.clients import client_with_key
from tests.factories import make_place


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("", "en"),
        ("de-AT,de;q=0.9,en;q=0.8", "de"),
        ("en-US, de;q=0.9", "en"),
        ("nl, fr;q=0.4, IT ; q=0.7", "it"),
        ("de;q=0, *", "en"),
        ("zh-CN", "zh"),
        ("zh-Hant-TW", "zh"),
        ("de;q=x, ???, pl", "pl"),
        ("nl," * 200 + "ja", "en"),
    ],
)
def test_a_header_gives_the_most_wanted_language_that_is_known(header, code):
    assert languages.negotiate(header, languages.known()) == code


@given(st.text("deja-_,;q=01. *\0é", max_size=30))
def test_any_header_gives_a_language_that_is_on_offer(header):
    assert languages.negotiate(header, ["fr", "de"]) in {"fr", "de"}


def language_of(response):
    assert f'<html lang="{response["Content-Language"]}"' in response.text
    return response["Content-Language"]


def test_the_browser_chooses_until_the_visitor_does(db, client):
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "de-DE"
    page = client.get("/?search=Dom")
    assert (language_of(page), "language" in page.cookies) == ("de", False)
    assert {"Accept-Language", "Cookie"} <= set(page["Vary"].split(", "))
    assert 'href="?search=Dom&amp;lang=zh"' in page.text
    assert "Sprachmodell" in page.text

    assert language_of(client.get("/?lang=ja", HTTP_SEC_FETCH_DEST="iframe")) == "ja"
    assert language_of(client.get("/?lang=xx")) == language_of(client.get("/")) == "de"
    assert language_of(client.get("/?search=Dom&lang=zh")) == "zh-hans"
    assert language_of(client.get("/nowhere/")) == "zh-hans"
    assert "language model" not in client.get("/?lang=en").text
    assert languages.active() == "en"


def test_a_site_keeps_to_its_own_languages(db, client):
    identity = SiteIdentity.objects.create(pk=1, main_language="de", languages=["ja"])
    client.cookies["language"] = "fr"
    assert language_of(client.get("/?lang=pl", HTTP_ACCEPT_LANGUAGE="en, ja;q=0.1")) == "ja"
    page = client.get("/", HTTP_ACCEPT_LANGUAGE="en")
    assert (language_of(page), "lang=ja" in page.text, "lang=en" in page.text) == ("de", 1, 0)
    identity.languages = ["de"]
    identity.save()
    assert "?lang=" not in client.get("/").text


def test_the_admin_stays_english(admin_client):
    admin_client.cookies["language"] = "de"
    page = admin_client.post("/admin/catalog/place/add/?lang=de", HTTP_ACCEPT_LANGUAGE="de")
    assert "This field is required." in page.text


@pytest.mark.parametrize(
    ("method", "path"),
    [
        *(("GET", f"places/?{query}") for query in ["page=9", "page=x", "bbox=1", "tags=x"]),
        *(("GET", path) for path in ["places/999/", "tracks/999/", "walks/999/", "nothing/"]),
        *(("GET", path) for path in ["nearby/?lat=99", "tracks/?musician=x", "feedback/"]),
        *(("GET", path) for path in ["places/?format=x", "musicians/999/", "bundles/?page=0"]),
        *(("POST", path) for path in ["places/", "walks/playlist/", "bundles/", "tags/"]),
    ],
)
def test_the_apis_errors_stay_english(db, method, path):
    make_place("Dom")
    client = client_with_key("--scopes", "write")
    english, german = (
        client.generic(method, f"/api/v1/{path}", "{}", "application/json", headers=headers)
        for headers in ({}, {"Accept-Language": "de"})
    )
    assert german.status_code >= 400
    assert (german.json(), german.get("Content-Language")) == (english.json(), None)
