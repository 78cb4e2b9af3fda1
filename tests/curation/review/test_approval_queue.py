import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from apps.catalog.models import Place, Track
from apps.recommendations.models import Rule
from apps.recommendations.results import recommend
from tests.asgi import serving_with_audio
from tests.factories import make_place, make_track
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db
URL = "/admin/home/review/lists/"


@pytest.fixture(autouse=True)
def camp(db):
    for title in ("Air", "Dirge", "Elegy"):
        make_track(title, f"Composer of {title}", tags="Calm", genre="Classical")
    make_place("Hall", "Calm", music_policy="approved_only")
    make_place("Park", "Calm")
    camp = make_place("Camp", "Calm", suggested_sensitivity="remembrance")
    make_place("Graves", "Calm", suggested_sensitivity="remembrance", sensitivity_cues=["graves"])
    call_command("rank", "--all")
    return camp


class Queue(OpenPage):
    def __init__(self, client, response=None):
        super().__init__(client, URL, response)
        self.name, self.text = str(self.response.context.get("place")), self.response.text

    def press(self, action="", **data):
        data = self.values | {"action": action, **data}
        return Queue(self.client, self.client.post(URL, data, follow=True))


def played(place):
    return [result.track.pk for result in recommend(place).results]


def test_remembrance_comes_first_and_two_curators_get_different_places(curator, admin_client):
    assert URL in curator.get("/admin/").text
    mine, theirs = Queue(curator), Queue(admin_client)
    assert (mine.name, theirs.name) == ("Camp", "Graves")
    assert "because of “graves”." in theirs.text
    assert mine.press("skip").name == "Hall"
    assert theirs.press(ban=Track.objects.first().pk).name == "Graves"


def test_exactly_the_list_shown_is_approved(curator, camp):
    page = Queue(curator)
    Rule.objects.create(kind="ban", track=Track.objects.first())
    page = page.press("approve")
    assert "changed while you looked" in page.text
    assert (page.name, played(camp)) == ("Camp", [])
    assert page.press("approve").name == "Graves"
    assert played(camp) == page.response.context["shown_ids"]


@pytest.mark.parametrize("action", ["approve", "silence", "ordinary"])
def test_a_decision_made_meanwhile_stands(curator, admin_client, camp, action):
    page = Queue(curator)
    OpenPage(admin_client, camp).save(sensitivity="remembrance")
    assert "was decided while you had it open" in page.press(action).text
    camp.refresh_from_db()
    assert (camp.sensitivity, camp.music_policy, played(camp)) == ("remembrance", "", [])


def test_undo_goes_back_one_step_however_often_it_is_sent(curator):
    page = Queue(curator).press("silence").press("ordinary")
    assert page.name == "Hall"
    assert page.press("undo").name == "Graves"
    page.press("undo")
    assert Place.objects.get(name="Graves").sensitivity == ""
    assert Place.objects.get(name="Camp").music_policy == "silence"


def test_a_waiting_change_comes_last_and_shows_what_is_new(curator, camp):
    Queue(curator).press("approve")
    new = make_track("Lament", "Purcell", tags="Calm", genre="Classical")
    call_command("rank", "--all")
    page = Queue(curator).press("skip").press("skip")
    assert (page.name, page.response.context["new_ids"]) == ("Camp", {new.pk})
    assert "You have skipped the rest" in page.press("approve").text
    assert new.pk in played(camp)


@pytest.fixture
def cookie(curator, tmp_path):
    with serving_with_audio(tmp_path) as url:
        yield {"name": "sessionid", "value": curator.cookies["sessionid"].value, "url": url}


def test_lists_are_heard_and_decided_by_keyboard_alone(cookie, page):
    page.context.add_cookies([cookie])
    page.goto(cookie["url"] + URL)
    heading, tracks = page.locator("#review h2"), page.locator(".pm-track strong")
    first, second, third = tracks.all_inner_texts()

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    def expect_playing(title):
        player = page.get_by_label(f"Play {title}")
        expect(player).not_to_have_js_property("currentTime", 0)
        expect(player).to_have_js_property("paused", False)

    page.keyboard.press("Space")
    expect_playing(first)
    page.keyboard.press("ArrowDown")
    expect_playing(second)
    press("b")
    expect(tracks).to_have_text([first, third])
    expect(page.locator(".is-current strong")).to_have_text(third)
    expect_playing(third)
    press("u")
    expect(tracks).to_have_count(3)
    for key, next_place in [("a", "Graves"), ("q", "Hall"), ("u", "Graves"), ("n", "Hall")]:
        press(key)
        expect(heading).to_have_text(next_place)
    press("s")
    expect(heading).to_have_text("You have skipped the rest")
