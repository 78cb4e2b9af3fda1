"""Visitors, on the site and in another website's frame, and what is counted of them."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from django.db.models import Sum
from playwright.sync_api import expect

from apps.catalog.models import Place
from apps.core.models import SiteIdentity
from apps.plays.models import DailyCount
from tests.databases import elsewhere
from tests.plays.conftest import exported


def counted(page):
    return page.expect_response(lambda answer: "/counts/" in answer.url and answer.status == 204)


def start(row):
    row.get_by_role("button").first.click()
    return row.get_attribute("data-title")


@contextmanager
def website(folder):
    """Yield its origin. For a browser, `localhost` is another site than 127.0.0.1."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://localhost:{server.server_port}"
        finally:
            server.shutdown()


def test_scans_and_plays_are_counted_once_even_when_the_network_fails(town, url, page):
    rows = page.locator(".track[data-audio]")
    with counted(page) as scan:  # From a sign that was printed before the place was renamed.
        page.goto(f"{url}/places/old-name-{town.chapel.pk}/?scan")
    assert page.url == url + town.chapel.get_absolute_url()
    assert "cookie" not in scan.value.request.all_headers()
    page.reload()
    with counted(page):
        first = start(rows.first)
    start(rows.first), start(rows.first)  # A pause, and on.

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    for row, failure in [(rows.nth(1), lambda route: route.abort()), (rows.first, lose_the_answer)]:
        page.route("**/counts/", failure)
        with page.expect_event("requestfailed", lambda request: "/counts/" in request.url):
            start(row)
        page.unroute("**/counts/")
    second = rows.nth(1).get_attribute("data-title")
    with counted(page):
        page.goto(url + town.fair.get_absolute_url())
    page.wait_for_function("() => !localStorage.length")

    with counted(page):
        page.goto(f"{url}{town.walk.get_absolute_url()}?scan")
    page.goto(f"{url}/tracks/{town.tracks['March'].pk}/")
    with counted(page):
        page.locator("audio").click(position={"x": 20, "y": 27})

    chapel = town.chapel.name
    assert elsewhere(exported) == sorted(
        [(chapel, first, "2"), (chapel, second, "1"), ("", "March", "1")]
    )
    scans = (
        DailyCount.objects.filter(track=None).values_list("place", "walk").annotate(Sum("scans"))
    )
    assert elsewhere(lambda: set(scans)) == {(town.chapel.pk, None, 1), (None, town.walk.pk, 1)}


def test_the_pasted_player_works_in_an_allowed_website_and_in_no_other(
    town, url, admin_client, settings, tmp_path, page
):
    settings.PUBLIC_URL = url
    for kind, item in [("places", town.chapel), ("walks", town.walk)]:
        shown = elsewhere(partial(admin_client.get, f"/admin/home/embed/{kind}/{item.pk}/"))
        (tmp_path / f"{kind}.html").write_text(f"<meta charset=utf-8>{shown.context['code']}")
    frame = page.frame_locator("iframe")

    def expect_refusal(origin):
        listener = page.context.browser.new_page()  # Here a breach of the policy is no failure.
        with listener.expect_event("requestfailed") as refusal:
            listener.goto(f"{origin}/places.html")
        assert refusal.value.failure == "net::ERR_BLOCKED_BY_RESPONSE"
        expect(listener.frame_locator("iframe").locator(".track")).to_have_count(0)

    with website(tmp_path) as ours, website(tmp_path) as theirs:
        expect_refusal(ours)
        elsewhere(lambda: SiteIdentity.objects.create(pk=1, embed_origins=ours))
        expect_refusal(theirs)

        page.goto(f"{ours}/places.html")
        expect(frame.get_by_role("heading", level=1)).to_have_text(town.chapel.name)
        with counted(page):
            frame.get_by_role("button", name="Play its music").click()
        here = frame.locator(".dock .title").inner_text()
        page.goto(f"{ours}/walks.html")
        with counted(page):
            there = start(frame.locator(f"[data-place='{town.keep.pk}'] .track").first)

        elsewhere(lambda: Place.objects.update(is_published=False))
        page.goto(f"{ours}/places.html")
        expect(frame.get_by_role("heading")).to_have_text("There is nothing here")
    assert page.context.cookies() == []
    assert elsewhere(exported) == [("Old Keep", there, "1"), (town.chapel.name, here, "1")]
