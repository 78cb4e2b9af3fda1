"""Walks that a visitor saves in the browser."""

import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from apps.catalog.models import Place, Rights, Track
from apps.guides.bundles.contents import LIFE
from apps.guides.models import Walk
from apps.guides.models.bundles import end_of
from apps.plays.models import DailyCount
from apps.recommendations.models import Rule
from tests.asgi import beside_the_browser, give_tunes, serving
from tests.services import free_port
from tests.sites import wait_for
from tests.visitors.conftest import introduce
from tests.visitors.test_in_chromium import IS_PLAYING, expect_playing, tap_here

SAVED_AUDIO = """async () => {
    const caches = await Promise.all((await self.caches.keys()).map((n) => self.caches.open(n)));
    const requests = (await Promise.all(caches.map((cache) => cache.keys()))).flat();
    const paths = requests.map(({ url }) => new URL(url).pathname);
    return paths.filter((path) => path.startsWith("/audio/"));
}"""
FETCH_RANGE = """async ([url, range]) => {
    const response = await fetch(url, { headers: { Range: range } });
    const bytes = [...new Uint8Array(await response.arrayBuffer())];
    return [response.status, response.headers.get("Content-Range"), bytes];
}"""
EXPIRE = """async (cacheName) => {
    const cache = await caches.open(cacheName);
    const record = await (await cache.match("/saved-walk.json")).json();
    const aged = JSON.stringify({ ...record, expiresAt: new Date(Date.now() - 1000) });
    await cache.put("/saved-walk.json", new Response(aged));
}"""


@pytest.fixture
def ready(town, tmp_path):
    give_tunes(tmp_path, seconds=3)
    return [introduce(place, tmp_path) for place in (town.chapel, town.keep)]


def test_a_copy_keeps_to_the_rules_of_bundles(client, admin_client, town, ready):
    def record():
        return client.get(f"/walks/{town.walk.pk}/offline/").context["record"]

    def sizes():
        return {file["url"]: file["sizeBytes"] for file in record()["files"]}

    hymn, polka, dirge = (Track.objects.get(title=title) for title in ("Hymn", "Polka", "Dirge"))
    first, today = record(), timezone.localdate()
    assert first["expiresAt"] == end_of(today + LIFE)
    assert sizes()[hymn.audio_path] == hymn.playable_audio.size
    assert sizes().keys() > {polka.audio_path, dirge.audio_path, ready[0].audio_path}

    Track.objects.filter(pk=hymn.pk).update(rights_until=today + timedelta(2))
    assert record()["lastDay"] == today + timedelta(2)
    assert record()["edition"] == first["edition"]

    Rule.objects.create(kind="ban", track=polka, reason="No")
    Place.objects.filter(pk=town.keep.pk).update(music_policy="silence")
    assert not sizes().keys() & {polka.audio_path, dirge.audio_path}
    assert ready[1].audio_path in sizes()
    assert record()["edition"] != first["edition"]

    Walk.objects.update(is_published=False)
    assert admin_client.get(first["source"]).status_code == 404
    assert "Save for offline use" not in admin_client.get(first["url"]).text


def save(page):
    page.get_by_text("Save for offline use").click()
    expect(page.locator(".saving")).to_contain_text(re.compile(r"Download this walk \(0\.\d MB\)"))
    page.get_by_role("button", name="Save the walk").click()


def test_a_saved_walk_plays_through_with_the_server_stopped(town, ready, settings, request):
    hymn, port = Track.objects.get(title="Hymn"), free_port()
    tune, path = Path(hymn.playable_audio.path).read_bytes(), town.walk.get_absolute_url()
    settings.MAP_TILE_URL = f"http://127.0.0.1:{port}/tiles/{{z}}/{{x}}/{{y}}.png"
    page = request.getfixturevalue("page")
    page.context.grant_permissions([])
    panel, tiles = page.locator(".saving"), []
    with serving(port) as url:
        page.goto(url + path, wait_until="networkidle")
        page.on("request", lambda sent: "/tiles/" in sent.url and tiles.append(sent))
        save(page)
        expect(panel).to_contain_text("Saved for offline use")
        assert tiles == []

    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(f"{url}{path}?scan")
    page.get_by_role("button", name="Start the walk").click()
    tap_here(page, "Chapel")
    expect(page.get_by_text(f"Welcome to {town.chapel}.")).to_be_visible()
    expect_playing(page, "Hymn|Psalm|Lullaby")
    tap_here(page, "Fairground")
    expect_playing(page, "Polka|Galop")
    page.goto(f"{url}/places/former-name-{town.keep.pk}/?scan")  # Its sign.
    expect(page).to_have_url(f"{url}{path}#stop-3")
    tap_here(page, "Old Keep")
    expect(page.get_by_text("Welcome to Old Keep.")).to_be_visible()
    expect_playing(page, "Dirge|March")
    expect(page.locator("#walk-status")).to_contain_text("This is the last")

    size = len(tune)
    for asked, answer in {
        "0-1": [206, f"bytes 0-1/{size}", list(tune[:2])],
        f"{size - 3}-": [206, f"bytes {size - 3}-{size - 1}/{size}", list(tune[-3:])],
        "-2": [206, f"bytes {size - 2}-{size - 1}/{size}", list(tune[-2:])],
        f"{size}-": [416, f"bytes */{size}", []],
    }.items():
        assert page.evaluate(FETCH_RANGE, [hymn.audio_path, f"bytes={asked}"]) == answer

    page.get_by_role("button", name="End the walk").click()
    beside_the_browser(lambda: Track.objects.filter(pk=hymn.pk).update(rights=Rights.WITHHELD))
    assert hymn.audio_path in page.evaluate(SAVED_AUDIO)
    with serving(port):
        with page.expect_navigation():  # The page that was left open does not play it on.
            page.evaluate("dispatchEvent(new Event('online'))")
        expect(panel).to_contain_text("Saved for offline use")
        assert hymn.audio_path not in page.evaluate(SAVED_AUDIO)
        assert "Hymn" not in page.content()
        page.wait_for_load_state("networkidle")
        page.wait_for_function("() => !localStorage.length")  # What was counted offline is sent.

        ban = Rule(kind="ban", track=town.tracks["Polka"], reason="No")
        beside_the_browser(ban.save)
        with page.expect_popup() as opened:  # A scan opens another tab, which renews the walk.
            page.evaluate("open('/walks/')")
        wait_for(lambda: ban.track.audio_path not in page.evaluate(SAVED_AUDIO))
        opened.value.wait_for_load_state("networkidle")
        opened.value.close()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("[data-title=Polka]")).to_have_count(0)
    counts = beside_the_browser(lambda: set(DailyCount.objects.values_list("place", "walk")))
    assert counts == {(None, town.walk.pk), *((place.pk, None) for place in town.places)}

    page.evaluate(EXPIRE, f"walk-{town.walk.pk}")
    page.goto(url)
    expect(panel).to_contain_text("This saved walk has expired")
    tap_here(page, "Fairground")
    expect(page.locator(".dock")).to_contain_text("is no longer available")
    assert not page.evaluate(IS_PLAYING)


def test_a_walk_is_removed_for_lack_of_room_by_hand_or_by_its_curator(town, ready, page):
    panel, devtools = page.locator(".saving"), page.context.new_cdp_session(page)
    with serving() as url:
        page.goto(url + town.walk.get_absolute_url())
        devtools.send("Storage.overrideQuotaForOrigin", {"origin": url, "quotaSize": 400_000})
        save(page)
        expect(panel).to_contain_text("too little room")
        assert page.evaluate("caches.keys()") == []

        devtools.send("Storage.overrideQuotaForOrigin", {"origin": url})
        page.get_by_role("button", name="Save the walk").click()
        page.get_by_role("button", name="Remove from this device").click()
        expect(panel).to_contain_text("Download this walk")
        assert page.evaluate("caches.keys()") == []
        assert page.evaluate("navigator.serviceWorker.getRegistrations()") == []

        page.get_by_role("button", name="Save the walk").click()
        expect(panel).to_contain_text("Saved for offline use")
        beside_the_browser(lambda: Walk.objects.update(is_published=False))
        page.goto(url + "/walks/")
        wait_for(lambda: page.evaluate("caches.keys()") == [])
