"""A curator in Kraków silences one memorial and approves another's music."""

import shutil

from playwright.sync_api import expect

from tests.sites import log_in


def test_visitors_find_one_memorial_silent_and_hear_what_was_approved_at_another(
    site, page, tmp_path, sample_data, model_dir
):
    sheet = sample_data / "places/krakow-pl.csv"
    (music := tmp_path / "music").mkdir()
    for clip in sorted((sample_data / "emotify/audio").rglob("*.*"))[::25]:
        shutil.copy(clip, music)
    site.run("import_tracks", music, "--cleared")

    with site.serving() as server:
        log_in(page, server)

        def press(name):
            page.get_by_role("button", name=name, exact=True).click()

        def open_quiet_place(name):
            page.goto(f"{server.url}/admin/")
            page.get_by_role("link", name="quiet until you approve a list").click()
            page.get_by_role("link", name=name).click()
            expect(page.locator("#music")).to_contain_text("This is a place of remembrance")
            return server.url + page.get_by_role("link", name="Visitors’ page").get_attribute(
                "href"
            )

        page.get_by_role("link", name="Import your places").click()
        page.locator("[type=file]").set_input_files(sheet)
        press("Preview")
        press("Confirm import")
        expect(page.get_by_text("20 added").first).to_be_visible()
        site.wait_until_idle()

        camp = open_quiet_place("KL Plaszow")
        expect(page.get_by_text("Remembrance, because of")).to_be_visible()
        page.get_by_label("Music policy").select_option("silence")
        press("Save and continue editing")
        expect(page.locator("#music")).to_contain_text("This place is kept in silence")

        cemetery = open_quiet_place("Cmentarz Rakowicki")
        proposed = page.locator("#results li strong").all_inner_texts()
        assert proposed
        assert "/audio/" not in page.request.get(cemetery).text()
        press("Approve this list")
        expect(page.get_by_text("Lists approved: 1")).to_be_visible()

        page.context.clear_cookies()
        page.goto(camp)
        expect(page.get_by_role("heading", name="A place of silence")).to_be_visible()
        expect(page.get_by_role("button")).to_have_count(0)
        page.goto(cemetery)
        expect(page.locator(".track")).to_have_count(len(proposed))
        press("Play its music")
        expect(page.locator(".dock .title")).to_have_text(proposed[0])
    assert "Traceback" not in server.log.read_text()
