"""A new user's first minutes, in Chromium. Building the demo is slow, so one test does it all."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.journeys.studies import run_every_kind_of_study
from tests.sites import log_in


@pytest.mark.slow
def test_a_curator_hears_a_place_changes_its_music_and_runs_studies(site, page, model_dir):
    with site.serving("--demo") as server:
        log_in(page, server)
        expect(page.get_by_text("Hear a place")).to_be_visible()
        expect(page.locator("progress").first).to_be_visible()
        site.wait_until_idle()

        page.goto(f"{server.url}/admin/catalog/place/?q=Thomas")
        page.get_by_role("link", name="St. Thomas Church").click()
        music = page.locator("#music")
        expect(music.locator("#results li").first).to_contain_text("Bach")
        player = music.locator("audio").first.element_handle()
        player.evaluate("audio => audio.play()")
        page.wait_for_function("audio => audio.currentTime > 0.3", arg=player)
        assert httpx.get(server.url + player.get_attribute("src"), timeout=60).status_code == 200

        before = music.locator("li strong").all_inner_texts()
        for box in page.locator(".pm-choices input").all():
            box.uncheck()
        for word in ["Sad", "Melancholic"]:
            page.get_by_label(word, exact=True).check()
        page.get_by_role("button", name="Save and continue editing").click()
        expect(music).to_contain_text("pensive", ignore_case=True)
        expect(music).not_to_contain_text("Updating")
        assert music.locator("li strong").all_inner_texts() != before

        music.get_by_role("button", name="Knowledge").click()
        expect(music).not_to_contain_text("like the place itself")

        page.goto(f"{server.url}/tag/tracks/")
        page.get_by_label("Calm").check()
        page.get_by_role("button", name="Save and next").click()
        expect(page.get_by_text("You have given 1 answer.")).to_be_visible()

        run_every_kind_of_study(page, server)

        page.goto(f"{server.url}/admin/")
        page.get_by_role("link", name="Remove the demo").click()
        page.get_by_role("button", name="Remove the demo").click()
        expect(page.get_by_text("The demo is gone")).to_be_visible()
        assert "St. Thomas Church" in site.run("export_places").stdout
    assert "Traceback" not in server.log.read_text()
