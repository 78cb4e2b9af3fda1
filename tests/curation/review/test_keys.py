import pytest
from playwright.sync_api import expect

from apps.curation.jobs.review import order_queue
from apps.jobs.progress import Progress
from tests.factories import make_place, predict


@pytest.fixture
def review(db, live_server, client_of):
    """The address and the session cookie for reviewing two places."""
    predict(make_place("Abbey"), "Calm Dark Sad")
    predict(make_place("Bridge"), "Open")
    order_queue.function(Progress(), "place")
    session = client_of("reviewer").cookies["sessionid"].value
    cookie = {"name": "sessionid", "value": session, "url": live_server.url}
    return f"{live_server.url}/admin/home/review/places/", cookie


def test_a_place_is_reviewed_by_keyboard_alone(review, page):
    url, cookie = review
    page.context.add_cookies([cookie])
    page.goto(url)

    def type_until_next_page(keys):
        with page.expect_navigation():
            page.keyboard.type(keys)

    heading, saved = page.locator("#review h2"), page.locator(".pm-last-answer")
    type_until_next_page("nuyny")
    expect(saved).to_contain_text("Calm yes, Sad yes, Dark no")
    expect(heading).to_have_text("Bridge")
    type_until_next_page("u")
    expect(heading).to_have_text("Abbey")
    page.keyboard.press("ArrowDown")
    type_until_next_page("na")
    expect(saved).to_contain_text("Calm yes, Sad yes, Dark no")
    type_until_next_page("s")
    expect(heading).to_have_text("You have skipped the rest")
