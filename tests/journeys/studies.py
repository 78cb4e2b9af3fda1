"""Each kind of study on the demo: set up in the admin, taken on a phone, and its report read."""

import re
import zipfile

from playwright.sync_api import expect

from tests.accessibility import serious_findings
from tests.history import answer_and_come_back, listen, send
from tests.journeys.test_game import PHONE, expect_round, press, say


def run_every_kind_of_study(page, server):
    errors = []

    def phone(link):
        tab = page.context.browser.new_context(**PHONE).new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
        with tab.context.new_page() as twin:
            for one in (tab, twin):
                one.goto(link)
            tab.reload()
            for one in (tab, twin):
                one.get_by_label("agree to take part").check()
                send(one, "Begin")
                one.wait_for_url("**/step/*/")
            assert twin.url == tab.url  # One person, who consented twice.
        first = tab.url
        tab.go_back()  # To the consent, which is not asked for twice.
        tab.wait_for_url(first)
        return tab

    for journey in (music_for_places, predicted_tags, blacklist, songs_alike):
        journey(page, server, phone)
    assert errors == []


def open_study(page, server, title, kind, fields, supervised=False):
    page.goto(f"{server.url}/admin/evaluation/study/add/")
    page.get_by_label("Title").press_sequentially(title)
    page.get_by_label("Kind").select_option(kind)
    page.get_by_label("Supervised").set_checked(supervised)
    for label, value in fields.items():
        page.get_by_label(label).fill(str(value))
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="Open the study").click()
    return page.locator("p", has_text="Share this link").get_by_role("link").inner_text()


def go_on(tab, button="Continue", is_final=False):
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    assert serious_findings(tab, ["light"]) == []
    answer_and_come_back(tab, button, is_final=is_final)


def choose(within, question, answer):
    within.get_by_role("group", name=question).get_by_label(answer, exact=True).check()


def finish(*tabs):
    for tab in tabs:
        expect(tab.locator(".code")).to_have_text(re.compile(r"\w{4}-\w{4}-\w{4}"))
        tab.context.close()


def read_report(page, *titles):
    page.get_by_role("link", name="Report", exact=True).click()
    for title in titles:
        expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    assert page.locator(".study-plots img").first.evaluate("img => img.decode().then(() => true)")
    expect(page.get_by_role("row", name="Of them, finished")).not_to_contain_text("0")


def music_for_places(page, server, phone):
    fields = {"Stimuli for each participant": 2}
    tab = phone(open_study(page, server, "Places", "suiting", fields))
    tab.get_by_label("Classical").check()
    go_on(tab)
    tab.get_by_label("Track 1 suits").check()
    send(tab, "None suits")
    expect(tab.get_by_role("alert").first).to_contain_text("untick them first")
    go_on(tab)
    tab.reload()
    expect(tab.get_by_text("Place 2 of 2")).to_be_visible()
    go_on(tab, "None suits")
    finish(tab)

    read_report(page, "Selection probability", "The paper’s test", "By place")
    assert page.locator(".study-table").evaluate_all(
        "tables => tables.every(table => table.scrollWidth <= table.clientWidth)"
    )
    expect(page.get_by_text("the test needs at least 6 participants")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the data").click()
    with zipfile.ZipFile(download.value.path()) as files:
        assert len(files.read("answers.csv").splitlines()) == 1 + 2 * 5


def predicted_tags(page, server, phone):
    fields = {"Stimuli for each participant": 1, "Listening required": 1}
    tab = phone(open_study(page, server, "Words", "tags", fields))
    expect(tab.get_by_role("checkbox", checked=True)).to_have_count(6)
    tab.get_by_role("checkbox", checked=True).first.click()
    tab.get_by_role("button", name="Continue").click()
    expect(tab.get_by_text("Please listen a little longer")).to_be_visible()
    listen(tab)
    go_on(tab)
    finish(tab)

    read_report(page, "Acceptance", "By tag")
    expect(page.get_by_role("row", name="Tags ticked in all")).to_contain_text("5")


def blacklist(page, server, phone):
    link = open_study(page, server, "Games", "blacklist", {"Minutes of each": 0}, supervised=True)
    tabs = phone(link), phone(link)
    for ordinal in ("first", "second"):
        for tab in tabs:
            expect(tab.get_by_role("heading", name=f"The {ordinal} of two")).to_be_visible()
        press("Play", *tabs)
        expect_round(1, *tabs)
        if ordinal == "second":
            tabs[0].go_back()
            expect(tabs[0].get_by_text("This game is over")).to_be_visible()
            tabs[0].go_forward()
            tabs[1].reload()
            expect_round(1, *tabs)
        for tab in tabs:
            say(tab, "Genre", "classical")
            say(tab, "Instrument", "piano")
        for tab in tabs:
            expect(tab.get_by_label("Your words")).to_contain_text(re.compile(r"\+.*\+", re.S))
        press("Next song", *tabs)
        go_on(tabs[0], is_final=True)
        send(tabs[1], "Continue")
    for tab in tabs:
        for game in ("The first game", "The second game"):
            for question in ("Motivation", "Usability", "Fun"):
                choose(tab.get_by_role("region", name=game), question, "2")
        choose(tab, "prefer", "The first")
        choose(tab, "blacklist", "No")
    go_on(tabs[0])
    send(tabs[1], "Continue")
    finish(*tabs)

    read_report(page, "Words", "Grades", "Preferences")
    expect(page.get_by_role("row", name="Word variety").first).to_contain_text("1.000")


def songs_alike(page, server, phone):
    tab = phone(open_study(page, server, "Pairs", "likeness", {}))
    for number in range(1, 5):
        expect(tab.get_by_text(f"Pair {number} of 4")).to_be_visible()
        for question in ("In genre", "In instruments", "Overall"):
            choose(tab, question, str(20 * number))
        if number in (1, 4):
            go_on(tab, is_final=number == 4)  # The computer's figures follow.
        else:
            send(tab, "Continue")
    for number in range(1, 5):
        expect(tab.get_by_role("row", name="Overall")).to_have_text(re.compile(r"\d%.*\d%"))
        choose(tab, "satisfied", "Still satisfied")
        (go_on if number == 1 else send)(tab, "Continue")
    tab.get_by_label("Entry 10 does not belong").check()
    go_on(tab)
    finish(tab)

    read_report(page, "The paper’s table 1", "Top tens", "Fitted weights")
    page.get_by_role("link", name="Printable report").click()
    expect(page.get_by_role("row", name="Still satisfied")).to_contain_text("100%")
