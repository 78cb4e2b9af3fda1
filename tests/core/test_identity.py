import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver
from django.utils.html import strip_tags
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from apps.core.colours import luminance, shades
from apps.core.exceptions import ExpectedError
from apps.core.identity import current_identity
from apps.core.models import SiteIdentity
from apps.core.storage import media
from apps.evaluation.models import Study
from apps.game import matchmaking, players
from apps.game.models import Lobby
from tests.access.test_every_url import views
from tests.api.clients import client_with_key
from tests.factories import make_place
from tests.game.factories import make_player
from tests.pages import OpenPage
from tests.sites import ROOT
from tests.visitors.conftest import town  # noqa: F401

FORM = "/admin/core/siteidentity/1/change/"
DRAWING = b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"/>'
SITE_CSS = (ROOT / "placemusic/static/placemusic/site.css").read_text()


def contrast(one, other):
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def surfaces(accent, scheme):
    """Return the page, a card and a card that is washed with the accent: light is 0, dark 1."""
    page, card = (re.findall(rf"--{n}: #(\w+)", SITE_CSS)[scheme] for n in ("page", "card"))
    card = card * (6 // len(card))
    pairs = zip(bytes.fromhex(accent[1:]), bytes.fromhex(card), strict=True)
    return [page, card, bytes(round(0.1 * a + 0.9 * b) for a, b in pairs).hex()]


def test_contrast_is_wcags():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#777777", "#ffffff") == pytest.approx(4.48, abs=0.005)


@given(st.binary(min_size=3, max_size=3))
@example(b"\xff\xff\xff")
@example(b"\xff\xff\0")
@example(b"\0\0\xff")
def test_text_is_readable_whatever_the_colour(channels):
    shade = shades(f"#{channels.hex()}")
    pairs = [(shade["accent"], ground) for ground in surfaces(shade["accent"], 0)]
    pairs += [
        (shade["bright"], ground) for ground in [*surfaces(shade["bright"], 1), shade["deep"]]
    ]
    pairs += [
        (ink, shade[on]) for ink in ("#ffffff", shade["glow"]) for on in ("rich", "deep", "dusk")
    ]
    assert min(contrast(*pair) for pair in pairs) >= 4.5


def test_a_colour_that_is_dark_enough_is_used_as_it_is(client):
    assert "--accent: #c8102e" in client.get("/colours/c8102e.css").text


def public_pages(town):  # noqa: F811
    place, walk = town.chapel.get_absolute_url(), town.walk.get_absolute_url()
    bare = make_place("No music").get_absolute_url()
    pages = ["/", "/walks/", "/gone/", bare, place, f"{place}sign/", f"{place}embed/"]
    pages += [walk, f"{walk}signs/", f"{walk}embed/", "/play/", "/play/leaderboard/", "/tag/"]
    return [*pages, "/tracks/", "/tracks/?search=zzz", f"/tracks/{town.tracks['Hymn'].pk}/"]


def test_every_public_page_has_the_sites_identity_and_not_ours(client, admin_client, town):  # noqa: F811
    assert "Give the site your name" in admin_client.get("/admin/").text
    links = {
        f"{n}_url": f"https://city.example/{n}" for n in ("imprint", "privacy", "accessibility")
    }
    logo = SimpleUploadedFile("Logo.SVG", DRAWING)
    form = OpenPage(admin_client, FORM)
    assert form.save(name="Wien & Musik", colour="C12", logo=logo, **links) is None
    for address in public_pages(town):
        page = client.get(address, follow=True).text
        wanted = ["· Wien &amp; Musik</title>", "/colours/cc1122.css", *links.values()]
        assert [part for part in [*wanted, current_identity().logo_url] if part not in page] == []
        assert "placemusic" not in strip_tags(page), address
    response = client.get(current_identity().logo_url)
    assert response["Content-Type"] == "image/svg+xml"
    assert response["Content-Security-Policy"].startswith("sandbox; default-src 'none'")


@pytest.mark.django_db
def test_a_logo_loses_its_metadata_and_its_file_goes_with_it(admin_client, client):
    def save(name, content):
        return OpenPage(admin_client, FORM).save(logo=SimpleUploadedFile(name, content))

    (exif := Image.Exif())[0x013B] = "The photographer"
    Image.new("CMYK", (2000, 1000)).save(photo := io.BytesIO(), "jpeg", exif=exif)
    assert save("logo.svg", DRAWING) is save("logo.jpg", photo.getvalue()) is None
    for name, content in [("a.svg", DRAWING[:-3]), ("a.svg", b"<html/>"), ("a.png", b"%PDF")]:
        assert "damaged" in save(name, content).response.text
    (stored,) = media.walk("identity")
    with media.open(stored.name) as file, Image.open(file) as image:
        assert (image.format, image.size, dict(image.getexif())) == ("PNG", (800, 400), {})

    address = current_identity().logo_url
    assert OpenPage(admin_client, FORM).save(remove_logo="on") is None
    assert (list(media.walk("identity")), client.get(address).status_code) == ([], 404)


@pytest.mark.django_db
def test_websites_are_taken_as_people_paste_them_and_nothing_else_is(admin_client):
    form = OpenPage(admin_client, FORM)
    for text in [
        "*",
        "https://*",
        "*.org",
        "https:",
        "'self'",
        "ftp://a.org",
        "a.org:x",
        "http://[",
    ]:
        assert "not a website" in form.save(embed_origins=text).response.text, text
    for field, text in [("colour", "red"), ("privacy_url", "javascript:alert(1)")]:
        assert form.save(**{field: text}).response.context["errors"]
    pasted = "HTTPS://WWW.City.org:443/de/?a=1\r\nwww.city.org, http://localhost:81 *.köln.de"
    assert form.save(embed_origins=pasted, main_language="de", languages=["en"]) is None
    assert current_identity().offered_languages == ["de", "en"]
    origins = ["https://www.city.org", "http://localhost:81", "https://*.xn--kln-sna.de"]
    assert current_identity().embed_origins.split() == origins


@pytest.mark.parametrize(
    ("switch", "root"),
    [("has_game", "play/"), ("has_survey", "tag/"), ("has_song_search", "tracks/")],
)
def test_what_is_switched_off_has_no_page_and_no_link(client, admin_client, town, switch, root):  # noqa: F811
    SiteIdentity.objects.create(pk=1, **{switch: False})
    (resolver,) = (entry for entry in get_resolver().url_patterns if str(entry.pattern) == root)
    for view in views(resolver.url_patterns):
        address = f"/{root}" + re.sub("<.+?>", "1", str(view.pattern))
        assert client.get(address).status_code == client.post(address).status_code == 404, address
    for address in public_pages(town):
        assert f'"/{root}' not in client.get(address, follow=True).text.replace(f'"{address}', "")
    assert f'"/{root}' not in admin_client.get("/admin/").text


@pytest.mark.django_db
def test_without_the_game_no_socket_is_admitted_and_its_studies_say_so(client, admin_client):
    player, lobby = make_player(), Lobby.open_at("public")
    session = {players.SESSION_KEY: player.pk}
    assert players.admit(session, "public")
    SiteIdentity.objects.create(pk=1, has_game=False)
    assert players.admit(session, "public") is None
    with pytest.raises(ExpectedError):  # From a socket that was open already.
        matchmaking.join(player.pk, lobby.pk, "", 0, None)
    study = Study.objects.create(title="Words", slug="words", kind="blacklist", state="open")
    assert "needs the game" in client.get("/study/words/").text
    assert "needs the game" in admin_client.get(f"/admin/evaluation/study/{study.pk}/change/").text


def test_whole_addresses_are_public_ones(admin_client, town, settings):  # noqa: F811
    settings.PUBLIC_URL, api = "https://music.example.org", client_with_key()
    study = Study.objects.create(title="Fit", slug="fit", state="open")
    for response in [
        admin_client.get(f"/admin/guides/walk/{town.walk.pk}/export.m3u"),
        admin_client.get(f"/admin/evaluation/study/{study.pk}/change/"),
        admin_client.get(f"/admin/home/embed/walks/{town.walk.pk}/"),
        api.get("/api/v1/places/?page_size=1&page=2"),
        api.get("/api/v1/nearby/?lat=48.2&lon=16.37"),
        api.get(f"/api/v1/walks/{town.walk.pk}/"),
    ]:
        assert "https://music.example.org/" in response.text
        assert "testserver" not in response.text
