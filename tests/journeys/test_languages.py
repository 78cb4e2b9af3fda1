"""A tourist office makes its site in the browser, and two phones read it in their own languages."""

import csv
import re

import pytest
from playwright.sync_api import expect

from placemusic import translations
from tests.factories import write_tune
from tests.journeys.test_game import PHONE
from tests.sites import log_in, wait_for

NAME = "Salzburg klingt"
TITLES = ["Salzburger Ländler", "Im Mirabellgarten", "Abend in Salzburg"]
# Hidden texts count, since a screen reader says them. What names its own language does not.
TEXT = """() => {
    const body = document.body.cloneNode(true);
    body.querySelectorAll("script, noscript, [lang], .languages [aria-hidden]")
        .forEach((node) => node.matches(".sign") || node.remove());
    const said = [...body.querySelectorAll("*")].flatMap((node) => [
        ...["aria-label", "aria-valuetext", "alt", "title", "placeholder"].map((name) => node.getAttribute(name)),
        ...[...node.childNodes].map((child) => child.nodeValue),
    ]);
    return [document.title, ...said].join(" ");
}"""  # noqa: E501


def words_in(text):
    return set(re.findall(r"[a-zà-ÿß]{2,}", re.sub(r"http\S+|%\(\w+\)s|<.*?>", " ", text).lower()))


class Phone:
    """It knows the words of one catalogue and the office's own, and meets no others."""

    def __init__(self, page, locale, theirs):
        where = {"latitude": 47.8046, "longitude": 13.042}
        options = {"locale": locale, "geolocation": where, "permissions": ["geolocation"]}
        self.code, self.errors = locale[:2], []
        self.tab = page.context.browser.new_context(**PHONE, **options).new_page()
        self.tab.on("pageerror", lambda error: self.errors.append(error))
        self.catalogue = translations.read(translations.SHIPPED / f"{self.code}.po")
        ours = (form for one in self.catalogue if one.id for form in translations.forms(one.string))
        self.known = words_in(" ".join([*ours, theirs]))

    def says(self, english, context=None):
        return self.catalogue.get(english, context).string

    def tap(self, role, english, context=None):
        self.tab.get_by_role(role, name=self.says(english, context), exact=True).first.click()

    def reads(self, english, context=None):
        expect(self.tab.get_by_text(self.says(english, context)).first).to_be_visible()
        expect(self.tab.locator("html")).to_have_attribute("lang", self.code)
        assert words_in(self.tab.evaluate(TEXT)) - self.known == set(), self.tab.url
        assert self.tab.evaluate("document.documentElement.scrollWidth") == 360


def set_up(page, server, sheet, tunes):
    log_in(page, server)
    page.goto(f"{server.url}/admin/catalog/place/import/")
    page.locator("[type=file]").set_input_files(sheet)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Confirm import").click()
    page.wait_for_url("**/jobs/job/**")

    page.goto(f"{server.url}/admin/catalog/track/add/")
    page.locator("[name=audio]").set_input_files(tunes)
    page.get_by_label("Licence").fill("Public domain")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_text(f"{len(tunes)} added")).to_be_visible(timeout=90_000)

    page.goto(f"{server.url}/admin/core/siteidentity/")
    page.get_by_label("Name").fill(NAME)
    page.get_by_label("Main language").select_option("de")
    for language in ("English", "日本語"):
        page.get_by_role("checkbox", name=language).check()
    page.get_by_label("Imprint").fill("https://www.example.org/impressum")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("successfully")).to_be_visible()


@pytest.mark.slow
def test_salzburgs_sheet_becomes_a_site_with_no_english_from_the_sign_to_the_game(
    site, page, sample_data, tmp_path
):
    sheet = sample_data / "places/salzburg-de.csv"
    rows = csv.DictReader(sheet.read_text("utf-8-sig").splitlines(), delimiter=";")
    cells = [cell for row in rows for column, cell in row.items() if "(EN)" not in column]
    theirs = " ".join([NAME, *TITLES, *cells, "MusicTagger Deutsch Leaflet OpenStreetMap"])
    tunes = [write_tune(tmp_path / f"{title}.wav", seed) for seed, title in enumerate(TITLES)]
    site.env["PLACEMUSIC_GAME_LOBBY_S"] = "60"

    with site.serving() as server:
        set_up(page, server, sheet, tunes)
        page.goto(f"{server.url}/?search=Mirabellgarten")
        page.get_by_role("link", name="Mirabell").first.click()
        wait_for(lambda: page.reload() and page.locator(".track").count(), every_s=1)
        page.get_by_role("link", name="Print a sign").click()
        page.get_by_role("checkbox", name="日本語").check()
        page.get_by_role("button", name="Use these languages").click()
        sign = page.locator(".sign")
        expect(sign).to_contain_text(re.compile(f"{NAME}.*Musik hören.*音楽を聴く", re.S))
        address, printed = sign.locator(".address").inner_text(), sign.inner_text()

        phones = german, japanese = [Phone(page, one, theirs) for one in ("de-AT", "ja-JP")]
        assert words_in(printed) <= german.known
        for phone in phones:
            tab = phone.tab
            tab.goto(f"{address}?scan")
            expect(tab.get_by_role("link", name=NAME)).to_be_visible()
            phone.tap("button", "Play its music")
            tab.get_by_role("button", name=phone.says("Suits")).first.click()
            phone.reads("Thank you. Your answer is saved.")
            tab.locator(".track a").first.click()
            phone.reads("Songs like it")
            phone.tap("link", "Songs")
            phone.reads("Find a song")
            phone.tap("link", "Map")
            phone.tap("button", "Near me")
            phone.reads("Near you")
            phone.tap("link", "Tag", "menu")
            phone.reads("Calm", "tag")
            phone.tap("link", "Play", "menu")
            phone.reads("Hear the same music. Think the same words.")
        for phone in phones:
            phone.tap("button", "Play", "game")
        for phone in phones:
            phone.reads("Send")
            word = phone.tab.get_by_label(phone.says("Your word"), exact=True)
            word.fill(phone.says("piano", "music"))
            word.press("Enter")
        for phone in phones:
            phone.tap("button", "Next song")
        japanese.known.add("klavier")  # The partner's word.
        for phone in phones:
            phone.reads("That was")
            phone.tab.goto(f"{server.url}/play/leaderboard/")
            phone.reads("Last 7 days")

        # The switch keeps the page, and the next one follows it.
        japanese.tab.locator(".languages summary").click()
        expect(japanese.tab.locator(".languages a")).to_have_text(["Deutsch", "English", "日本語"])
        japanese.tab.get_by_role("link", name="Deutsch").click()
        expect(japanese.tab.get_by_role("heading", level=1)).to_have_text("Bestenliste")
        japanese.tab.get_by_role("link", name="Karte").click()
        expect(japanese.tab.get_by_role("button", name="In meiner Nähe")).to_be_visible()
    assert german.errors == japanese.errors == []
    assert "Traceback" not in server.log.read_text()
