"""A curator makes a walk on a map that has no tiles."""

from playwright.sync_api import expect

from apps.catalog.models import Track
from apps.core.storage import media
from tests.factories import write_tune
from tests.guides.factories import east, gpx_of, place_at


def test_a_curator_edits_a_walk_by_map_and_by_keyboard_and_hears_it(
    town, served, admin_client, tmp_path, request
):
    place_at(east(400, 200), "Café <b>Noir</b>", "Dark")
    with write_tune(tmp_path / "tune.wav", seconds=0.5, rate=8000).open("rb") as tune:
        media.put("tune.wav", tune)
    Track.objects.update(playable_audio="tune.wav")
    (tmp_path / "walk.gpx").write_bytes(gpx_of([east(-50), east(250)]))
    page = request.getfixturevalue("page")  # Its event loop bars the ORM from this thread.
    session = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value}
    page.context.add_cookies([{**session, "url": served}])
    stops, the_map = page.locator("#walk-stops strong"), page.locator("#walk-map")

    page.goto(f"{served}/admin/guides/walk/add/")
    page.locator("[name=name]").fill("Evening")
    the_map.get_by_label("Memorial", exact=True).click()
    the_map.get_by_label("Fair", exact=True).click()
    page.get_by_label("Find a place to add").fill("cafe")
    page.keyboard.press("Enter")
    expect(stops).to_have_text(["Memorial", "Fair", "Café <b>Noir</b>"])

    page.get_by_label("Move Café <b>Noir</b> earlier").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#walk-said")).to_have_text("Café <b>Noir</b> is now stop 1.")
    page.get_by_label("Remove Fair").click()
    page.get_by_label("Minutes at Memorial").fill("1.5")
    page.get_by_role("button", name="Save", exact=True).click()

    expect(page.locator("#playlist h3").last).to_contain_text("At Memorial 1:30")
    expect(stops).to_have_text(["Café <b>Noir</b>", "Memorial"])
    expect(the_map.get_by_label("Stop 2: Memorial")).to_be_visible()
    cues = page.locator("#playlist [data-audio]")
    cues.nth(-2).click()
    expect(cues.last).to_have_attribute("aria-current", "true")

    page.locator("[name=gpx]").set_input_files(tmp_path / "walk.gpx")
    page.get_by_role("button", name="Save and continue editing").click()
    expect(stops).to_have_text(["Fair", "Memorial"])
    expect(page.locator("#playlist h2")).to_contain_text("300 m")
