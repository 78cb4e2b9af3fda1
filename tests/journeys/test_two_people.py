"""Two people, or one with a page left open, each in a browser of their own."""

import pytest
from django.contrib.auth.models import Group, User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test import Client
from playwright.sync_api import expect

from apps.catalog.models import Place, Rights, Track
from apps.curation.jobs.review import order_queue
from apps.evaluation.models import Participant
from apps.guides.models import Walk
from apps.jobs.progress import Progress
from apps.recommendations.models import Listing, Opinion
from apps.tagging.decisions import verdicts_on
from tests.evaluation.people import open_study
from tests.factories import make_place, make_track, predict, tag_ids
from tests.pages import admin_url


@pytest.fixture
def browser_of(db, live_server, monkeypatch, request):
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps a loop in this thread.
    browser = request.getfixturevalue("page").context.browser

    def open_page(path, role="Curator"):
        page = browser.new_context(base_url=live_server.url).new_page()
        if role:
            user = User.objects.create(username=f"user {User.objects.count()}", is_staff=True)
            user.groups.add(Group.objects.get(name=role))
            (client := Client()).force_login(user)
            session = client.cookies["sessionid"].value
            page.context.add_cookies(
                [{"name": "sessionid", "value": session, "url": live_server.url}]
            )
        page.goto(path if isinstance(path, str) else admin_url(path, "change", path.pk))
        return page

    return open_page


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def playable_track(title, **fields):
    track = make_track(title, **fields)
    track.playable_audio.save(f"{title}.mp3", ContentFile(b"sound"))
    return track


def add_stop(page, name):
    page.get_by_label("Find a place to add").fill(name)
    page.locator("#walk-found button").click()


def test_a_stale_page_does_not_publish_withheld_audio(browser_of, client):
    track = playable_track("Air")
    ada, ben, cy = (browser_of(track) for _ in range(3))
    ada.locator("#id_rights").select_option(Rights.WITHHELD)
    press(ada, "Save")
    ben.locator("#id_title").fill("Air in D")
    press(ben, "Save")
    cy.locator("#id_rights").select_option(Rights.BY_LICENCE)
    press(cy, "Save")

    expect(cy.get_by_text("before you save again: Rights.")).to_be_in_viewport()
    expect(cy.get_by_text("Someone else changed this to “Withheld")).to_be_visible()
    expect(cy.locator("#id_title")).to_have_value("Air in D")
    track.refresh_from_db()
    assert (track.title, track.rights) == ("Air in D", Rights.WITHHELD)
    assert client.get(track.audio_path).status_code in (403, 404)


def test_going_back_does_not_publish_audio_that_was_withheld_since(browser_of):
    track = playable_track("Air", rights=Rights.BY_LICENCE)
    ada = browser_of(track)
    ada.locator("#id_rights").press("C")  # A browser remembers only what a person chose.
    press(ada, "Save")
    assert Track.objects.get().rights == Rights.CLEARED
    Track.objects.update(rights=Rights.WITHHELD)
    ada.go_back()
    ada.locator("#id_title").fill("Air in D")
    press(ada, "Save")
    assert Track.objects.values_list("title", "rights").get() == ("Air in D", Rights.WITHHELD)


def test_an_action_left_open_does_not_publish_audio_that_was_withheld_since(browser_of):
    track = playable_track("Air", rights=Rights.BY_LICENCE)
    ada, ben = browser_of("/admin/catalog/track/"), browser_of(track)
    ada.locator("[name=_selected_action]").check()
    ada.locator("select[name=action]").select_option("set_rights")
    press(ada, "Run")
    ben.locator("#id_rights").select_option(Rights.WITHHELD)
    press(ben, "Save")
    ada.locator("#id_rights").select_option(Rights.CLEARED)
    press(ada, "Set rights")
    expect(ada.get_by_text("while you had this page open: Air")).to_be_visible()
    assert Track.objects.get().rights == Rights.WITHHELD

    ada.locator("#id_rights").select_option(Rights.CLEARED)
    press(ada, "Set rights")
    assert Track.objects.get().rights == Rights.CLEARED


def test_a_stale_page_keeps_a_draft_and_locks_only_what_was_typed(browser_of):
    place = make_place(description="One.\nTwo.")
    ada, ben = browser_of(place), browser_of(place)
    ada.locator("#id_is_published").uncheck()
    press(ada, "Save")
    ben.locator("#id_city").fill("Leipzig")
    press(ben, "Save")
    place.refresh_from_db()
    assert (place.is_published, place.city, place.description) == (False, "Leipzig", "One.\nTwo.")
    assert place.edited == ["city", "is_published"]


def test_a_double_click_makes_one_walk_and_a_stale_page_keeps_its_new_stop(browser_of):
    abbey, bridge = (make_place(name, latitude=51, longitude=12) for name in ("Abbey", "Bridge"))
    ada = browser_of("/admin/guides/walk/add/")
    ada.locator("#id_name").fill("Tour")
    add_stop(ada, "Abbey")
    with ada.expect_navigation():
        ada.get_by_role("button", name="Save", exact=True).dblclick(delay=5)
    ben = browser_of(walk := Walk.objects.get())
    add_stop(ada, "Bridge")
    press(ada, "Save")
    ben.locator("#id_name").fill("Grand tour")
    press(ben, "Save")
    assert Walk.objects.get().name == "Grand tour"
    assert [stop.place for stop in walk.stops.all()] == [abbey, bridge]


def test_reviewers_get_different_cards_and_overrule_nobody(browser_of):
    for name in ("Abbey", "Bridge"):
        predict(make_place(name), "Calm Sad")
    order_queue.function(Progress(), "place")
    ada, ben, cy = (browser_of("/admin/home/review/places/", "Reviewer") for _ in range(3))
    expect(ada.locator("#review h2")).to_have_text("Abbey")
    expect(ben.locator("#review h2")).to_have_text("Bridge")
    expect(cy.locator("#review h2")).to_have_text("Nothing to review just now")

    curator = browser_of(abbey := Place.objects.get(name="Abbey"))
    curator.get_by_label("Calm", exact=True).uncheck()
    press(curator, "Save")
    press(ada, "Accept the rest")
    expect(ada.get_by_text("their word stands: Calm no")).to_be_visible()
    assert verdicts_on(abbey) == {tag_ids("Calm")[0]: False, tag_ids("Sad")[0]: True}


def test_only_a_list_that_was_shown_is_approved_and_unsaved_edits_stay(browser_of):
    def add_track(title):
        make_track(title, tags="Calm")
        call_command("rank", "--all")

    place = make_place(tags="Calm")
    make_track("Jig", tags="Bouncy")
    add_track("Air")
    ada = browser_of(place)
    ada.locator("#id_city").fill("Leipzig")
    ada.get_by_role("button", name="Approve this list").click()
    expect(ada.get_by_text("Lists approved: 1")).to_be_visible()
    press(ada, "Save")
    place.refresh_from_db()
    assert place.city == "Leipzig"

    approved_ids = Listing.objects.get().served_ids
    add_track("Hymn")
    ben = browser_of("/admin/recommendations/listing/")
    add_track("Psalm")
    ben.locator("[name=_selected_action]").check()
    ben.locator("select[name=action]").select_option("accept")
    press(ben, "Run")
    expect(ben.get_by_text("changed while you looked")).to_be_visible()
    assert Listing.objects.get().served_ids == approved_ids


def test_a_withdraw_page_left_open_does_not_erase_the_next_participant(browser_of):
    for title in "ABCD":
        predict(playable_track(title), "Calm Sad Warm")
    url = open_study("tags", size_each=2, is_supervised=True).get_absolute_url()

    def take_part(page):
        page.goto(url)
        page.get_by_label("I have read this").check()
        press(page, "Begin")

    take_part(left_open := browser_of(url, role=None))
    left_open.goto(f"{url}withdraw/")
    left_open.context.clear_cookies(name="participant")
    take_part(left_open.context.new_page())
    press(left_open, "Erase my answers")
    expect(left_open.get_by_role("heading")).to_have_text("Nobody’s answers were touched")
    assert Participant.objects.count() == 2


def test_a_double_tap_is_one_first_answer(browser_of):
    place = make_place(tags="Calm")
    playable_track("Air", tags="Calm")
    make_track("Jig", tags="Bouncy")
    call_command("rank", "--all")
    visitor = browser_of(place.get_absolute_url(), role=None)
    visitor.evaluate("""async () => {
        const form = document.querySelector(".verdicts");
        const body = new FormData(form, form.querySelector("button"));
        await Promise.all([1, 2].map(() => fetch(form.action, { method: "POST", body })));
    }""")
    assert Opinion.objects.count() == 1
