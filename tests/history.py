"""Back, reload and a second tab, on a page that asks a question."""

from playwright.sync_api import expect

TICKS = "() => [...document.querySelectorAll('main :checked')].map(box => [box.name, box.value])"
TICK = """ticks => document.querySelectorAll('main [type=checkbox], main [type=radio]').forEach(
    box => box.checked = ticks.some(([name, value]) => box.name == name && box.value == value))"""


def shown(tab):
    """Only the first heading names the question: a game's others change as it goes on."""
    return tab.url, tab.locator("h1").first.text_content(), tab.evaluate(TICKS)


def send(tab, button):
    with tab.expect_navigation():
        tab.get_by_role("button", name=button).click()


def listen(tab):
    """Hear as much as a study requires, which each tab counts for itself."""
    for box in tab.locator(".audio:has(.heard:not(:empty))").all():
        box.locator("audio").evaluate("audio => audio.play()")
        expect(box.get_by_text("Heard")).to_be_visible()


def answer_and_come_back(tab, button, *, is_final=False):
    """Send what is ticked, and end on the next page as if nothing else had been tried."""
    tab.wait_for_load_state()
    url, heading, ticks = shown(tab)
    with tab.context.new_page() as twin:
        twin.goto(url)
        twin.reload()
        assert shown(twin)[:2] == (url, heading)
        twin.evaluate(TICK, ticks)
        listen(twin)
        send(tab, button)
        following = shown(tab)
        assert following[0] != url

        tab.go_back()
        if is_final:
            expect(tab.get_by_role("heading", name="can no longer be changed")).to_be_visible()
        else:
            expect(tab.get_by_text("You can change your answer")).to_be_visible()
            assert shown(tab) == (url, heading, ticks)
        tab.go_forward()
        assert shown(tab) == following

        send(twin, button)  # It answers its own question again, and not the next.
        assert shown(twin) == following
    tab.reload()
    assert shown(tab) == following
