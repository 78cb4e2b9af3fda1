"""From an empty site to what the API serves, with no terminal."""

import re

import httpx
from playwright.sync_api import expect

from tests.factories import write_tune
from tests.sites import log_in

PLACES = "Name;Lat;Lon;Kind\nOld Harbour;53,5;9,9;harbour\n"


def test_a_curator_goes_from_files_to_a_list_that_the_api_follows(site, page, tmp_path, model_dir):
    (tmp_path / "places.csv").write_text(PLACES)
    tunes = [write_tune(tmp_path / f"Tune {seed}.flac", seed, seconds=12) for seed in range(4)]

    with site.serving() as server:
        log_in(page, server)

        def step(title):
            page.goto(f"{server.url}/admin/")
            page.get_by_role("link", name=title).first.click()

        def press(name):
            page.get_by_role("button", name=name, exact=True).click()

        step("Import your places")
        page.locator("[type=file]").set_input_files(tmp_path / "places.csv")
        press("Preview")
        press("Confirm import")
        step("Upload your music")
        page.get_by_label("Audio files").set_input_files(tunes)
        page.get_by_label("Licence").fill("CC0")
        press("Upload")
        expect(page.get_by_text("4 added")).to_be_visible()
        site.wait_until_idle()

        step("Review some predicted tags")
        rejected = page.locator(".pm-question strong").first.inner_text()
        reviewed = page.locator("#review h2").inner_text()
        page.keyboard.press("n")
        page.keyboard.press("a")
        expect(page.get_by_text(f"Saved for “{reviewed}”")).to_be_visible()

        step("Make an API key")
        page.get_by_label("Name").fill("City guide")
        press("Save")
        shown = re.compile(r"\w{8}\.\w{32}")
        key = shown.search(page.get_by_text(shown).inner_text())[0]

        def api(path):
            headers = {"Authorization": f"Api-Key {key}"}
            return httpx.get(f"{server.url}/api/v1/{path}", headers=headers, timeout=60).json()

        tags = {track["title"]: track["tags"] for track in api("tracks/")["results"]}
        assert rejected not in tags[reviewed]

        # Give the place every tag that a tune has, and drag its marker.
        step("Old Harbour")
        for word in {word for words in tags.values() for word in words}:
            page.get_by_label(word, exact=True).check()
        page.get_by_alt_text("This place").drag_to(page.locator("#place-map .leaflet-control-zoom"))
        press("Save and continue editing")
        site.wait_until_idle()
        (place,) = api("places/")["results"]
        assert 9.8 < place["longitude"] < 9.9

        def served():
            return [r["title"] for r in api(f"places/{place['id']}/recommendations/")["results"]]

        def rule(name):
            page.get_by_role("link", name=name, exact=True).click()
            page.get_by_label("Reason").fill("The harbour master's wish")
            press("Save")
            expect(page.locator("#music")).to_be_visible()

        page.reload()
        first, *middle, last = served()
        rule(f"Ban {first}")
        assert served() == [*middle, last]
        rule(f"Pin {middle[-1]}")
        assert served()[0] == middle[-1]

        press("Approve this list")
        expect(page.get_by_text("Lists approved: 1")).to_be_visible()
        approved = served()
        rule(f"Pin {last}")
        expect(page.get_by_text("A change is waiting")).to_be_visible()
        assert served() == approved
        press("Review it")
        press("Accept the change")
        expect(page.get_by_text("Lists approved: 1")).to_be_visible()
        assert served()[:2] == [middle[-1], last]
    assert "Traceback" not in server.log.read_text()
