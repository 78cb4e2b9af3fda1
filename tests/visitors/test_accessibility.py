"""axe finds nothing serious on any public page, in light or dark, and none scrolls sideways."""

import io

import pytest
from django.core.files.base import ContentFile
from PIL import Image
from playwright.sync_api import expect

from apps.catalog.models import Picture
from apps.core.models import SiteIdentity
from tests.accessibility import serious_findings
from tests.search.evidence import describe
from tests.visitors.conftest import LONGITUDE

OPEN_DETAILS = "document.querySelectorAll('main details').forEach((one) => (one.open = true))"


@pytest.fixture
def paths(town, url):
    """Each page, with the button that brings out the rest of it."""
    image = io.BytesIO()
    Image.new("RGB", (30, 20), "white").save(image, "PNG")
    for _ in range(2):
        file = ContentFile(image.getvalue(), "a.png")
        Picture.objects.create(place=town.fair, image=file, credit="A painter")
    for track in town.tracks.values():
        describe(track, genre="folk")
    SiteIdentity.objects.create(
        pk=1, name="The sounds of " * 4, colour="#ffee00", privacy_url="https://example.org/"
    )
    walk = town.walk.get_absolute_url()
    return {
        "/": "Near me",
        "/?search=nowhere": None,
        town.chapel.get_absolute_url(): "Play its music",
        town.fair.get_absolute_url(): None,
        town.chapel.get_absolute_url() + "sign/": None,
        town.chapel.get_absolute_url() + "embed/": "Play its music",
        "/walks/": None,
        walk: "Start the walk",
        walk + "signs/": None,
        "/tracks/?search=folk": None,
        f"/tracks/{town.tracks['Hymn'].pk}/": None,
        "/play/": None,
        "/play/leaderboard/": None,
        "/tag/places/": None,
        "/tag/tracks/": None,
        "/nothing/": None,
    }


def test_every_public_page_is_accessible(url, paths, page):
    page.set_viewport_size({"width": 320, "height": 700})
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation({"latitude": 48.2, "longitude": LONGITUDE})
    findings = []
    for path, button in paths.items():
        assert page.goto(url + path).status == (404 if path == "/nothing/" else 200)
        if button:
            page.get_by_role("button", name=button).click()
            expect(page.locator(".dock, #near h2")).to_be_visible()
        page.evaluate(OPEN_DETAILS)
        findings += [f"{path} {found}" for found in serious_findings(page)]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            findings.append(f"{path} scrolls sideways")
    assert findings == []

    page.set_viewport_size({"width": 1000, "height": 700})  # On a phone, the menu covers a link.
    page.locator(".languages summary").click()
    assert serious_findings(page) == []

    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert serious_findings(page, ["light"]) == ["in light, button-name: button"]  # It can fail.
