import csv
import re

import pytest
from playwright.sync_api import expect

from apps.catalog.audio.packets import read_signal
from tests.catalog.files import zipped
from tests.sites import log_in

# Resolves once the track has played to its end, or for a fifth of a second.
PLAY = """(player) => new Promise((resolve, reject) => {
    player.onerror = () => reject(player.error.message);
    player.ontimeupdate = () => (player.ended || player.currentTime > 0.2) && resolve(true);
    player.play().catch(reject);
})"""


@pytest.mark.slow
def test_a_curator_brings_a_large_sheet_and_every_kind_of_audio(site, page, sample_data, tmp_path):
    rows = (f"Kapelle {n};50,{n};7,{n};{'alt ' * 70}" for n in range(1000))
    (tmp_path / "orte.csv").write_text("Was;lat;lon;Text\n" + "\n".join(rows))
    formats = sample_data / "audio-formats"
    manifest = list(csv.DictReader((formats / "manifest.csv").read_text().splitlines()))
    packed = {path.name: path.read_bytes() for path in (formats / "tinytag").iterdir()}
    (tmp_path / "chosen/inner").mkdir(parents=True)
    (tmp_path / "chosen/inner/more.zip").write_bytes(zipped(packed))

    with site.serving() as server:
        log_in(page, server)
        page.goto(f"{server.url}/admin/catalog/place/import/")
        page.locator("[type=file]").set_input_files(tmp_path / "orte.csv")
        page.get_by_role("button", name="Preview").click()
        page.get_by_label("Was").select_option("Name")
        page.get_by_role("button", name="Update preview").click()
        expect(page.get_by_text("Preview: 1,000 added")).to_be_visible()
        confirm = page.get_by_role("button", name="Confirm import")
        page.get_by_label("Text", exact=True).select_option("Description")
        expect(confirm).to_be_disabled()
        page.get_by_label("Text", exact=True).select_option("Not used")
        confirm.click()
        page.wait_for_url("**/jobs/job/**")
        expect(page.get_by_text("1,000 added")).to_be_visible()

        # The browser's own kind of drop, which alone can carry a folder.
        page.goto(f"{server.url}/admin/catalog/track/add/")
        drag = {"items": [], "files": [str(formats / "mediafile")], "dragOperationsMask": 1}
        browser = page.context.new_cdp_session(page)
        for step in ["dragEnter", "dragOver", "drop"]:
            browser.send(
                "Input.dispatchDragEvent", {"type": step, "x": 700, "y": 300, "data": drag}
            )
        expect(page.get_by_role("button", name="Remove full.ape")).to_be_visible()
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a folder").click()
        chooser.value.set_files(tmp_path / "chosen")
        expect(page.get_by_role("button", name="Remove more.zip")).to_be_visible()
        expect(page.get_by_label("Licence")).to_be_empty()
        page.get_by_role("button", name="Upload", exact=True).click()

        report = page.locator(".pm-report")
        sounds = set()
        for row in manifest:
            result = ": it "
            if row["decodes"] != "no":
                sounds.add(read_signal(formats / row["file"]).hash)
                result = "(: added| is passed over: it is the same audio)"
            expect(report).to_contain_text(
                re.compile(re.escape(row["file"].split("/")[1]) + result)
            )
        expect(page.get_by_text(f"{len(sounds)} added")).to_be_visible()
        page.goto(f"{server.url}/admin/catalog/track/")
        page.locator("h1").first.click()  # Sound needs a gesture first.
        players = page.locator("audio").all()
        assert len(players) == len(sounds)
        assert all(player.evaluate(PLAY) for player in players)
