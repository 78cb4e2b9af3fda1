"""A visitor with a phone, whose position is simulated."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from apps.catalog.models import Place, Track
from apps.recommendations.models import Feedback, Rule
from tests.asgi import beside_the_browser
from tests.factories import make_place
from tests.visitors.conftest import LONGITUDE, introduce, make_walk, rank_all

IS_PLAYING = (
    "(audio => !audio.paused && audio.readyState > 2)(document.querySelector('.dock audio'))"
)
REFUSE_ONCE = """() => {
    const audio = document.querySelector(".dock audio");
    audio.play = () => (delete audio.play, Promise.reject(new DOMException("", "NotAllowedError")));
}"""


@pytest.fixture
def phone(url, page):
    page.set_viewport_size({"width": 390, "height": 800})
    return page


def stand_at(page, latitude, accuracy=10):
    page.context.grant_permissions(["geolocation"])
    position = {"latitude": latitude, "longitude": LONGITUDE, "accuracy": accuracy}
    page.context.set_geolocation(position)


def expect_playing(page, titles):
    expect(page.locator(".dock .title")).to_have_text(re.compile(titles))
    page.wait_for_function(f"() => {IS_PLAYING}")


def hear_out(page, count):
    """Return the titles that follow by themselves."""
    ended = "audio => audio.dispatchEvent(new Event('ended'))"
    title, audio = page.locator(".dock .title"), page.locator(".dock audio")
    return [audio.evaluate(ended) and title.text_content() for _ in range(count)]


def tap_here(page, name):
    page.get_by_role("button", name=re.compile(f"I am here ?: .*{name}")).click()


def test_near_me_finds_places_and_explains_why_not(town, url, phone):
    addresses = []
    phone.on("request", lambda request: addresses.append(request.url))
    phone.goto(url)
    near_me, near = phone.get_by_role("button", name="Near me"), phone.locator("#near")

    phone.context.grant_permissions([])
    near_me.click()
    expect(phone.get_by_role("status")).to_contain_text("not allowed to share your position")

    stand_at(phone, 47.1234)
    near_me.click()
    expect(near).to_contain_text("No place is within 5 km")

    stand_at(phone, 48.2094)
    near_me.click()
    expect(near.get_by_role("link")).to_have_text(["Old Keep", "Fairground", town.chapel.name])
    expect(near.get_by_role("heading", name="Near you")).to_be_focused()
    expect(near.get_by_role("listitem").first).to_contain_text("70 m")
    assert not [address for address in addresses if "?" in address]

    phone.evaluate("Object.defineProperty(window, 'isSecureContext', {value: false})")
    near_me.click()
    expect(phone.get_by_role("status")).to_contain_text("only to secure (https) sites")


def test_the_map_leads_to_a_place_when_its_tiles_fail(town, url, settings, phone):
    settings.MAP_TILE_URL = url + "/no-tiles/{z}/{x}/{y}.png"
    with phone.expect_response(re.compile("/no-tiles/")) as tile:
        phone.goto(url)
    assert tile.value.status == 404
    expect(phone.get_by_text("No street map is available")).to_be_visible()
    phone.get_by_role("button", name="Fairground").press("Enter")
    phone.locator(".map").get_by_role("link", name="Fairground").press("Enter")
    expect(phone.get_by_role("heading", level=1)).to_have_text("Fairground")


@pytest.fixture
def uneven(town, url):
    """The hymn is loud, the psalm's file is lost, and the lullaby is quiet."""
    for title, loudness_lufs in [("Hymn", -2), ("Lullaby", -22)]:
        Track.objects.filter(title=title).update(loudness_lufs=loudness_lufs)
    Path(Track.objects.get(title="Psalm").playable_audio.path).unlink()
    yield
    assert list(Feedback.objects.values_list("track__title", "suits")) == [("Hymn", 1)]


def test_the_player_plays_on_at_one_loudness_while_a_visitor_answers(town, url, uneven, phone):
    phone.goto(url + town.chapel.get_absolute_url())
    audio = phone.locator(".dock audio")
    phone.get_by_role("button", name="Play its music").click()
    expect_playing(phone, "Hymn")
    assert audio.evaluate("audio => audio.volume") == pytest.approx(0.1)
    assert phone.evaluate("navigator.mediaSession.metadata.artist") == "Composer of Hymn"

    phone.get_by_role("button", name=re.compile("Suits ?: Hymn")).click()
    expect(phone.get_by_role("button", pressed=True)).to_contain_text("Hymn")
    expect_playing(phone, "Hymn")

    phone.get_by_role("slider").press("End")
    expect_playing(phone, "Lullaby")
    expect(phone.locator(".dock")).to_contain_text("“Psalm” is no longer available")
    assert audio.evaluate("audio => audio.volume") == 1

    phone.get_by_role("button", name="Pause Lullaby").click()
    expect(phone.get_by_role("button", name="Play its music")).to_be_visible()


def test_searching_listening_and_answering_need_no_script(town, url, page):
    plain = page.context.browser.new_page(java_script_enabled=False)
    plain.goto(url)
    expect(plain.get_by_role("button", name="Near me")).to_be_hidden()
    plain.get_by_role("searchbox").fill("emiles")
    plain.get_by_role("searchbox").press("Enter")
    expect(plain.get_by_role("heading", name="1 place for")).to_be_visible()
    plain.get_by_role("link", name="Chapel").click()
    expect(plain.locator("audio[controls]:visible")).to_have_count(3)
    plain.get_by_role("button", name="Does not suit").first.click()
    expect(plain.get_by_role("button", pressed=True)).to_contain_text("Does not suit: Hymn")


def walk_to(page, latitude):
    dot = page.locator(".you")
    before = dot.get_attribute("d")
    stand_at(page, latitude)
    expect(dot).not_to_have_attribute("d", before)
    page.clock.run_for(6000)


def test_a_walk_changes_its_music_as_the_visitor_arrives(town, url, phone):
    status, dock = phone.locator("#walk-status"), phone.locator(".dock")
    phone.clock.install()
    stand_at(phone, 48.2001)
    phone.goto(url + town.walk.get_absolute_url(), wait_until="networkidle")
    sent = []
    phone.on("request", lambda request: sent.append(request))

    phone.get_by_role("button", name="Start the walk").click()
    expect_playing(phone, "Hymn|Psalm|Lullaby")
    walk_to(phone, 48.1999)
    expect(status).to_contain_text("Stop 1 of 3")

    stand_at(phone, 48.205, accuracy=800)
    expect(status).to_contain_text("too vague")
    phone.clock.run_for(6000)
    expect(phone.locator(".stop[aria-current]")).to_contain_text("Chapel")

    walk_to(phone, 48.2048)
    expect(status).to_have_text("Stop 2 of 3: Fairground. Next: Old Keep.")
    expect_playing(phone, "Polka|Galop")

    phone.evaluate(REFUSE_ONCE)
    walk_to(phone, 48.2101)
    expect(dock).to_contain_text("Tap play to carry on")
    dock.get_by_role("button", name="Play", exact=True).click()
    expect_playing(phone, "Dirge|March")
    assert not [one.url for one in sent if not re.search("/audio/|/static/|/counts/", one.url)]
    assert not [one.url for one in sent if "48.2" in f"{one.url} {one.post_data}"]


@pytest.fixture
def silent_stop(town):
    """No music suits the stop after the fair, and the fair's is banned at the chapel."""
    for title in ("Polka", "Galop"):
        Rule.objects.create(kind="ban", track=town.tracks[title], place=town.chapel, reason="No")
    grave = make_place("Grave", "Sad", latitude=48.2075, longitude=LONGITUDE)
    rank_all()
    return make_walk("By the grave", [town.chapel, town.fair, grave, town.keep], speed_km_h=30)


def test_a_stop_keeps_to_its_own_music_while_the_visitor_stays(silent_stop, url, phone):
    phone.clock.install()
    stand_at(phone, 48.2001)
    phone.goto(url + silent_stop.get_absolute_url())
    phone.get_by_role("button", name="Start the walk").click()
    walk_to(phone, 48.1999)
    assert set(hear_out(phone, 8)) <= {"Hymn", "Psalm", "Lullaby"}
    stand_at(phone, 48.1999, accuracy=800)  # Indoors.
    expect(phone.locator("#walk-status")).to_contain_text("too vague")
    assert set(hear_out(phone, 8)) <= {"Hymn", "Psalm", "Lullaby"}

    walk_to(phone, 48.2025)
    assert set(hear_out(phone, 8)[3:]) <= {"Polka", "Galop"}

    walk_to(phone, 48.205)
    expect_playing(phone, "Polka|Galop")
    walk_to(phone, 48.2075)
    assert not phone.evaluate(IS_PLAYING)
    walk_to(phone, 48.2087)
    expect_playing(phone, "Dirge|March")

    tap_here(phone, "Grave")  # The device disagrees, and does not count until the visitor moves.
    phone.clock.run_for(6000)
    expect(phone.locator(".dock")).to_be_hidden()
    walk_to(phone, 48.2093)
    expect_playing(phone, "Dirge|March")


@pytest.fixture
def silenced(town, request):
    Place.objects.filter(pk=getattr(town, request.param).pk).update(music_policy="silence")


@pytest.mark.parametrize("silenced", ["fair"], indirect=True)
def test_a_walk_keeps_silence_from_a_silent_stop_until_the_next(town, silenced, url, phone):
    phone.clock.install()
    stand_at(phone, 48.2001)
    phone.goto(url + town.walk.get_absolute_url())
    phone.get_by_role("button", name="Start the walk").click()
    expect_playing(phone, "Hymn|Psalm|Lullaby")
    for latitude in (48.2049, 48.2075):
        walk_to(phone, latitude)
        expect(phone.locator("#walk-status")).to_contain_text("Stop 2 of 3")
        assert not phone.evaluate(IS_PLAYING)
    walk_to(phone, 48.2101)
    expect_playing(phone, "Dirge|March")
    walk_to(phone, 48.2108)  # The last stop's grounds are wide.
    assert set(hear_out(phone, 4)) <= {"Dirge", "March"}
    expect_playing(phone, "Dirge|March")
    walk_to(phone, 48.2051)  # On the way home.
    assert not phone.evaluate(IS_PLAYING)
    walk_to(phone, 48.2025)
    expect_playing(phone, "Dirge|March")
    phone.get_by_role("button", name=re.compile("I am here ?: Fairground")).click()
    assert not phone.evaluate(IS_PLAYING)


@pytest.mark.parametrize("silenced", ["chapel"], indirect=True)
def test_a_walk_that_begins_in_silence_starts_its_music_at_the_next_stop(
    town, silenced, url, phone
):
    phone.clock.install()
    stand_at(phone, 48.2001)
    phone.goto(url + town.walk.get_absolute_url())
    phone.get_by_role("button", name="Start the walk").click()
    expect(phone.locator(".dock")).to_be_hidden()
    walk_to(phone, 48.1999)
    walk_to(phone, 48.2049)
    expect_playing(phone, "Polka|Galop")


def test_a_walk_is_followed_by_hand_and_outlasts_its_page(silent_stop, url, phone):
    phone.context.grant_permissions([])
    phone.goto(url + silent_stop.get_absolute_url())
    phone.get_by_role("button", name="Start the walk").click()
    expect(phone.locator("#walk-status")).to_contain_text("Tap “I am here” at each stop")
    tap_here(phone, "Grave")
    expect(phone.locator(".dock")).to_be_hidden()
    assert not phone.evaluate(IS_PLAYING)
    phone.get_by_role("button", name="Walk on").click()
    expect_playing(phone, "Dirge|March")

    tap_here(phone, "Fairground")
    expect_playing(phone, "Polka|Galop")
    phone.get_by_role("button", name="Pause", exact=True).click()
    phone.get_by_role("slider").fill("20")
    phone.get_by_role("link", name="Fairground").click()
    expect(phone.get_by_role("heading", level=1)).to_have_text("Fairground")
    phone.go_back()
    expect(phone.locator(".stop[aria-current]")).to_contain_text("Fairground")
    expect(phone.get_by_role("button", name="End the walk")).to_be_visible()
    phone.get_by_role("button", name="Play", exact=True).click()
    expect_playing(phone, "Polka|Galop")
    assert phone.locator(".dock audio").evaluate("audio => audio.currentTime") >= 20

    tap_here(phone, "Old Keep")
    for _ in range(4):
        hear_out(phone, 1)
        expect_playing(phone, "Dirge|March")
    beside_the_browser(lambda: Place.objects.filter(name="Grave").update(is_published=False))
    phone.reload()
    expect(phone.locator(".stop[aria-current] header")).to_contain_text(re.compile(r"3\s+Old Keep"))
    phone.get_by_role("button", name="End the walk").click()
    phone.reload()
    expect(phone.get_by_role("button", name="Start the walk")).to_be_visible()
    expect(phone.locator(".stop[aria-current]")).to_have_count(0)


RECORD_EVENTS = """() => {
    window.told = [];
    for (const name of ["trackstart", "trackend"]) {
        document.addEventListener(name, ({ detail }) => told.push({ name, ...detail }));
    }
}"""


@pytest.fixture
def introduced(town, url, tmp_path):
    Place.objects.filter(pk=town.fair.pk).update(music_policy="silence")
    for place in (town.chapel, town.fair):
        introduce(place, tmp_path)


def test_an_introduction_comes_first_and_a_lost_connection_skips_nothing(
    town, url, introduced, phone
):
    phone.goto(url + town.fair.get_absolute_url())
    phone.get_by_role("button", name="Play the introduction").click()
    expect(phone.get_by_text("Welcome to Fairground.")).to_be_visible()
    phone.wait_for_function("() => document.querySelector('.dock audio').ended")
    expect(phone.locator(".dock .title")).to_have_text("Introduction: Fairground")
    phone.goto(url + town.walk.get_absolute_url())
    tap_here(phone, "Fairground")
    expect(phone.get_by_text("Welcome to Fairground.")).to_be_visible()
    expect(phone.locator(".dock")).to_be_hidden()  # No music follows at a silent stop.
    assert not phone.evaluate(IS_PLAYING)

    phone.clock.install()
    phone.goto(url + town.chapel.get_absolute_url())
    phone.evaluate(RECORD_EVENTS)
    phone.get_by_role("button", name="Play its music").click()
    expect(phone.get_by_text(f"Welcome to {town.chapel}.")).to_be_visible()
    expect_playing(phone, "Hymn")
    phone.get_by_role("slider").fill("20")

    phone.context.set_offline(True)
    phone.get_by_role("button", name="Next track").click()
    expect(phone.locator(".dock")).to_contain_text("Check your connection")
    phone.context.set_offline(False)
    phone.clock.run_for(6000)
    expect_playing(phone, "Psalm")
    phone.wait_for_function("() => told.length === 3")
    start, end, following = phone.evaluate("told")
    ids = {"trackId": town.tracks["Hymn"].pk, "placeId": town.chapel.pk}
    assert start == {"name": "trackstart", **ids}
    assert end.pop("heardS") < 20  # What was sought past was not heard.
    assert end == {"name": "trackend", **ids, "reason": "changed"}
    assert following["trackId"] == town.tracks["Psalm"].pk

    phone.route("**/audio/**", lambda route: route.abort(), times=1)  # The signal only flickers.
    phone.get_by_role("button", name="Next track").click()
    expect_playing(phone, "Lullaby")
    phone.route(f"**{town.tracks['Hymn'].audio_path}", lambda route: route.fulfill(body="Noise"))
    phone.get_by_role("button", name="Play Hymn").click()
    expect(phone.locator(".dock")).to_contain_text("“Hymn” could not be played")
    expect_playing(phone, "Psalm")


# Stops and visitors stand along a line, in metres. A visitor's step is (where, accuracy, seconds),
# or a stop at which they tap, or None to ask what comes next.
ARRIVALS = {
    "a stray position is ignored": ([0, 500], [(0, 9, 9), (500, 9, 2), (0, 9, 9)], [0]),
    "a vague position is ignored": ([0, 500], [(0, 9, 9), (500, 300, 60)], [0]),
    "a fair position gets more room": ([0, 500], [(0, 9, 9), (420, 60, 9)], [0, 1]),
    "overlapping stops do not flap": (
        [0, 30],
        [(0, 20, 9), (17, 20, 9), (28, 20, 9), (5, 20, 60), (30, 20, 9)],
        [0, 1],
    ),
    "a loop does not end at its start": ([0, 500, 0], [(5, 9, 60)], [0]),
    "a loop ends": ([0, 500, 0], [(5, 9, 9), (500, 9, 9), (5, 9, 60)], [0, 1, 2]),
    "a loop that is joined midway ends": (
        [0, 500, 900, 0],
        [(500, 9, 9), (900, 9, 9), (0, 9, 60), None],
        [1, 2, 3, "end"],
    ),
    "a loop that is joined late goes on round": (
        [0, 500, 900, 0],
        [(900, 9, 9), (0, 9, 60), None, (500, 9, 9), None],
        [2, 3, "next 1", 1, "end"],
    ),
    "a tap by mistake does not lengthen a loop": (
        [0, 500, 900, 0],
        [2, 0, 1, 2, 3, None],
        [2, 0, 1, 2, 3, "end"],
    ),
    "a later stop is passed": ([0, 900, 400], [(0, 9, 9), (400, 9, 15), (900, 9, 9)], [0, 1]),
    "a stop is left out": ([0, 400, 900], [(0, 9, 9), (900, 9, 30)], [0, 2]),
    "a walk is joined midway": ([0, 400, 900], [(400, 9, 9), (900, 9, 9)], [1, 2]),
    "a stop reached early comes again in its turn": (
        [0, 900, 400],
        [(0, 9, 9), (400, 9, 60), (900, 9, 9), (400, 9, 9)],
        [0, 2, 1, 2],
    ),
    "the visitor outranks the device until they move": (
        [0, 500],
        [(500, 9, 9), 0, (500, 9, 60), (250, 9, 1), (500, 9, 9)],
        [1, 0, 1],
    ),
}
FOLLOW = """async ([stops, steps]) => {
    const arrivals = new (await import("/static/visitors/arrival.js")).Arrivals(stops);
    const reached = [];
    let second = 0;
    for (const step of steps) {
        if (step === null) {
            reached.push(arrivals.next === null ? "end" : `next ${arrivals.next}`);
            continue;
        }
        if (!Array.isArray(step)) {
            arrivals.insist(step);
            reached.push(step);
            continue;
        }
        const [where, accuracy, seconds] = step;
        const distances = stops.map((stop) => Math.abs(stop - where));
        for (const end = second + seconds; second < end; second++) {
            reached.push(arrivals.observe(distances, accuracy, 1000 * second));
        }
    }
    return reached.filter((stop) => stop !== null);
}"""


def test_arrivals_withstand_jitter_loops_and_short_cuts(url, page):
    page.goto(url + "/walks/")
    reached = {name: page.evaluate(FOLLOW, list(case[:2])) for name, case in ARRIVALS.items()}
    assert reached == {name: case[2] for name, case in ARRIVALS.items()}


@pytest.fixture
def long_names(town):
    Place.objects.filter(pk=town.keep.pk).update(name="Wm " * 100, city="Wm " * 60)


def test_each_sign_is_printed_on_one_sheet_without_the_warning(town, url, long_names, page):
    page.goto(f"{url}{town.walk.get_absolute_url()}signs/")
    warning = page.get_by_text("works only on this computer")
    expect(warning).to_be_visible()
    page.emulate_media(media="print")
    expect(warning).to_be_hidden()
    for paper in ["A4", "Letter", "A6"]:
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 4, paper
