"""The game on phones, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.factories import write_tune
from tests.sites import Site, wait_for

PHONE = {"viewport": {"width": 360, "height": 780}, "has_touch": True, "is_mobile": True}


def phone(page, server, errors, **options):
    """Open the game in a browser of its own, beside the one that `page` is in."""
    tab = page.context.browser.new_context(**PHONE, **options).new_page()
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto(f"{server.url}/play/")
    return tab


def say(tab, category, word):
    tab.get_by_role("radio", name=category).check()
    tab.get_by_label("Your word", exact=True).fill(word)
    tab.keyboard.press("Enter")


def expect_round(number, *tabs):
    for tab in tabs:
        expect(tab.get_by_role("heading", name=f"Round {number}")).to_be_visible()


def press(name, *tabs):
    for tab in tabs:
        tab.get_by_role("button", name=name).click()


def expect_sound(tab):
    """The bars follow what reaches the loudspeaker."""
    tab.wait_for_function(
        "() => [...document.querySelectorAll('#bars i')]"
        ".some(i => i.style.scale.split(' ')[1] > 0.3)"
    )


def test_two_players_go_through_a_reload_and_a_blacklisted_word_to_game_over(tmp_path, page):
    site = Site(tmp_path, PLACEMUSIC_GAME_LOBBY_S="60")
    for seed in range(4):
        write_tune(tmp_path / "music" / f"Tune {seed}.wav", seed)
    site.run("import_tracks", "music", "--licence", "CC0")
    errors = []
    with site.serving() as server:
        ada = phone(page, server, errors, reduced_motion="no-preference")
        bob = phone(page, server, errors, color_scheme="dark", reduced_motion="reduce")
        ada.get_by_label("Nickname").fill("<b>Ada</b>")
        press("Play", ada, bob)
        expect_round(1, ada, bob)
        expect(ada.locator("#partner")).to_have_text("Playing with a person")
        expect_sound(ada)

        say(ada, "Instrument", "Pianos")
        expect(bob.locator("[data-category=instrument] [data-count]")).to_have_text("1")
        assert "piano" not in bob.locator("#game").inner_html().lower()
        ada.reload()
        expect(ada.get_by_label("Your words")).to_contain_text("Pianos")
        say(bob, "Instrument", "piano")
        expect(ada.locator("#score")).to_have_text("1,000")
        ada.keyboard.press("ArrowUp")  # From the first category round to the last.
        ada.keyboard.type("<i>odd</i>\n")
        expect(ada.get_by_label("Your words")).to_contain_text("Misc. <i>odd</i>")
        expect_sound(ada)
        press("Next song", ada, bob)
        expect(bob.locator("#reveal")).to_contain_text(
            re.compile(r"Tune \d.*CC0.*<i>odd</i>", re.S)
        )

        for number in (2, 3):
            press("Next round", ada, bob)
            expect_round(number, ada, bob)
            for category in ("Instrument", "Genre"):
                say(ada, category, "piano")
                say(bob, category, "PIANO")
            expect(ada.get_by_label("Blacklist")).to_contain_text(f"{2 * number - 1}/5")
            press("Next song", ada, bob)

        press("Next round", ada, bob)
        expect_round(4, ada, bob)
        say(ada, "Instrument", "piano")
        expect(ada.get_by_text("“piano” is on your blacklist")).to_be_visible()
        for tab in (ada, bob):
            expect(tab.get_by_role("heading", name="Game over")).to_be_visible(timeout=60_000)
            expect(tab.locator("#result-points")).to_have_text("5,000")

        ada.get_by_role("link", name="Leaderboard").click()
        expect(ada.locator(".ranks li")).to_have_text(
            re.compile(r"<b>Ada</b> & Guest.*5,000", re.S)
        )
        # Both browsers are at one address, so they are one person as far as evidence goes.
        wait_for(lambda: site.query("select count(*) from game_recount") == [(0,)])
        assert site.query("select count(*) from game_trackword") == [(0,)]
    assert errors == []
    assert "Traceback" not in server.log.read_text()


def test_one_player_scores_with_the_bot_on_the_fresh_demo(tmp_path, page):
    site = Site(tmp_path, PLACEMUSIC_GAME_LOBBY_S="0.5")
    errors = []
    with site.serving("--demo") as server:
        wait_for(lambda: site.query("select count(*) from catalog_track") != [(0,)], 300)
        solo = phone(page, server, errors)
        press("Play", solo)
        expect_round(1, solo)
        expect(solo.locator("#partner")).to_have_text("Playing with a bot")
        expect_sound(solo)
        for genre in ("classical", "folk", "medieval", "opera", "jazz"):
            say(solo, "Genre", genre)
        expect(solo.get_by_label("Your words")).to_contain_text("+1000")
        press("Next song", solo)
        expect(solo.get_by_role("heading", name="The bot")).to_be_visible()
        expect(solo.locator("#reveal-attribution")).to_contain_text("synthesised")
        press("Leave", solo)
        expect(solo.get_by_role("heading", name="Game over")).to_be_visible()

        solo.request.get(f"{server.url}/?lang=de")
        solo.reload()
        genres = re.compile("Klassik|Folk|Mittelalter|Oper|Jazz")
        expect(solo.locator("#reveal-theirs")).to_contain_text(genres)
        expect(solo.locator("#reveal-attribution")).not_to_contain_text("synthesised")
    assert errors == []
    assert "Traceback" not in server.log.read_text()


def survives_back_reload_and_a_second_tab(tab, expect_step, *, is_in_game=True):
    url = tab.url
    expect_step(tab)
    tab.reload()
    expect_step(tab)
    tab.goto(f"{url}leaderboard/")
    tab.go_back()
    expect_step(tab)

    second = tab.context.new_page()
    second.goto(url)
    if is_in_game:
        expect_step(second)
        expect(tab.locator("#notice")).to_contain_text("moved to another tab")
        press("Play", tab)
        expect(second.locator("#notice")).to_contain_text("moved to another tab")
    else:
        expect(second.locator("#enrol")).to_be_visible()
    second.close()
    expect_step(tab)


def showing(**texts):
    def expect_step(tab):
        for name, text in texts.items():
            expect(shown := tab.locator(f"#{name.replace('_', '-')}")).to_be_visible()
            expect(shown).to_contain_text(text)

    return expect_step


def compose(tab, kana, converted):
    """Type as a Japanese keyboard does: an arrow chooses a candidate, and Enter confirms it."""
    keyboard = tab.context.new_cdp_session(tab)
    tab.locator("[name=word]").focus()
    keyboard.send("Input.imeSetComposition", {"text": kana, "selectionStart": 3, "selectionEnd": 3})
    for key in ("ArrowDown", "Enter"):
        event = {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229}
        keyboard.send("Input.dispatchKeyEvent", event)
    keyboard.send("Input.insertText", {"text": converted})


@pytest.mark.slow
def test_every_step_survives_back_a_reload_and_a_second_tab(site, page):
    site.env |= {f"PLACEMUSIC_GAME_{name}_S": "120" for name in ("LOBBY", "ROUND", "GRACE")}
    for seed in range(2):
        write_tune(site.folder / "music" / f"Tune {seed}.wav", seed)
    site.run("import_tracks", "music", "--licence", "CC0")
    errors = []
    with site.serving() as server:
        ada = phone(page, server, errors, reduced_motion="reduce")
        ken = phone(page, server, errors, reduced_motion="reduce", locale="ja")
        survives_back_reload_and_a_second_tab(ada, showing(enrol="Play"), is_in_game=False)
        press("Play", ada)
        survives_back_reload_and_a_second_tab(ada, showing(waiting_title="Finding a partner"))

        held = []  # Until Ken has its clip, a round cannot start.
        ken.route("**/clips/**", lambda route: held.append(route))
        ken.locator("#enrol button").click()
        survives_back_reload_and_a_second_tab(ada, showing(waiting_note="with a person"))
        held.pop().continue_()

        expect_round(1, ada)
        say(ada, "Genre", "Klavier")
        expect(ken.locator("#round")).to_be_visible()
        compose(ken, "ぴあの", "ピアノ")
        expect(ken.locator("[name=word]")).to_have_value("ピアノ")
        ken.keyboard.press("Enter")
        expect(ken.locator("#blacklist")).to_contain_text("ピアノ")
        for tab in (ada, ken):
            tab.keyboard.type("".join(f"{number}\n" for number in range(10)))
        in_round = showing(score="11,000", words="Klavier", one_network="count as one player")
        survives_back_reload_and_a_second_tab(ada, in_round)
        assert ada.locator("#score").bounding_box()["height"] < 40  # It is on one line.

        for tab in (ada, ken):
            tab.locator("#pass").click()
        reveal = showing(result_points="+11,000", reveal_theirs="ピアノ")
        survives_back_reload_and_a_second_tab(ada, reveal)

        ken.locator("[data-leave]:visible").click()
        expect(ken.locator("#again")).to_be_visible()
        held.pop().abort()
        ada.locator("#next").dispatch_event("click")  # The reveal may have run out by itself.
        survives_back_reload_and_a_second_tab(ada, showing(partner="with a bot", score="11,000"))
        press("Leave", ada)
        game_over = showing(result_title="Game over", result_points="11,000")
        survives_back_reload_and_a_second_tab(ada, game_over, is_in_game=False)
        ken.reload()
        expect(ken.locator("#result-points")).to_have_text("11,000")
        ken.locator("#again").click()
        ken.reload()
        expect(ken.locator("#waiting-title")).to_contain_text("相手")
        ken.locator("[data-leave]:visible").click()
        expect(ken.locator("#enrol")).to_be_visible()
        ken.reload()
        expect(ken.locator("#enrol")).to_be_visible()

        ada.get_by_role("link", name="Leaderboard").click()
        ada.reload()
        expect(ada.locator("section", has_text="Two players")).to_contain_text("11,000")
        ada.go_back()
        ada.get_by_role("link", name="Change nickname").click()
        expect(ada.get_by_label("Nickname")).to_be_visible()
    assert errors == []
    assert "Traceback" not in server.log.read_text()
