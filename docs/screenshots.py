"""Takes the manual's screenshots from a fresh demo: `python -m docs.screenshots`."""

import os
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.sites import ROOT, Site, log_in


def shoot_phone(browser, url):
    page = browser.new_page(viewport={"width": 390, "height": 860})
    page.goto(f"{url}/places/st-thomas-church/", wait_until="networkidle")
    page.screenshot(path=ROOT / "docs/images/visitor.png")


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        models = os.environ.get("PLACEMUSIC_MODEL_DIR", str(ROOT / ".cache/models"))
        site = Site(Path(folder), PLACEMUSIC_MODEL_DIR=models, PLACEMUSIC_MAP_TILE_URL="")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1300, "height": 720})

        def shoot(name):
            page.wait_for_load_state("networkidle")
            page.screenshot(path=ROOT / f"docs/images/{name}.png")

        with site.serving("--demo") as server:
            site.wait_until_idle()
            log_in(page, server)
            shoot("home")
            page.get_by_role("link", name="Review some predicted tags").click()
            shoot("review")
            page.goto(f"{server.url}/admin/catalog/place/?q=Thomas")
            page.get_by_role("link", name="St. Thomas Church").click()
            shoot("place")
            shoot_phone(browser, server.url)


if __name__ == "__main__":
    main()
