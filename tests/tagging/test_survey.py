import re

import pytest
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.test import Client
from playwright.sync_api import expect

from apps.catalog.models import Rights, Track
from apps.core.storage import media
from apps.recommendations.models import Listing
from apps.tagging import survey
from apps.tagging.models import Judgement, Prediction, Tag
from apps.tagging.profiles import kind_of, profile_of
from placemusic import sessions
from tests.factories import decide, judge, make_place, make_track, tag_ids
from tests.history import answer_and_come_back, send
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db


def answer(client, item, words="Calm", action="save"):
    offered = [tag.pk for tag in Tag.objects.all()]
    data = {"item": item.pk, "offered": offered, "chosen": tag_ids(words), "action": action}
    return client.post(f"/tag/{kind_of(item)}s/", data, follow=True)


def test_an_item_is_never_asked_twice(client):
    places = [make_place(name) for name in "ABC"]
    page, asked = client.get("/tag/"), []
    for action in ("save", "skip", "save"):
        asked.append(page.context["item"])
        page = answer(client, asked[-1], action=action)
    assert set(asked) == set(places)
    assert "Thank you" in page.text
    assert Judgement.objects.count() == 2


def predict_all(place, chance):
    chances = {tag.pk: chance for tag in Tag.objects.all()}
    Prediction.objects.create(place=place, probabilities=chances, predicted=tag_ids("Calm"))


def order_asked(kind, tagger):
    asked = []
    while item := survey.next_item(kind, tagger, [item.pk for item in asked]):
        asked.append(item)
    return asked


def test_what_is_one_vote_short_comes_first_and_what_is_settled_last():
    decided, crowded, sure, doubtful, short = (make_place(name) for name in "ABCDE")
    decide(decided, "Calm", rejected=" ".join(tag.name for tag in Tag.objects.exclude(name="Calm")))
    for place, chance in [(crowded, 0.3), (sure, 0.05), (doubtful, 0.3), (short, 0.3)]:
        predict_all(place, chance)
    for _ in range(30):
        judge(crowded, "Calm")
    judge(short, "Sad")
    assert order_asked("place", survey.Tagger("ada")) == [short, doubtful, sure, crowded, decided]


def test_tracks_that_open_lists_come_first_also_among_many(monkeypatch):
    monkeypatch.setattr(survey, "CANDIDATES", 2)
    *_, unpublished, third, opener = tracks = [make_track(f"Track {n}") for n in range(9)]
    Listing.objects.create(place=make_place(), latest_ids=[opener.pk, 0, third.pk])
    Listing.objects.create(place=make_place("B", is_published=False), latest_ids=[unpublished.pk])
    for name in ("ada", "bob", "cy"):
        asked = order_asked("track", survey.Tagger(name))
        assert (asked[:2], set(asked)) == ([opener, third], set(tracks))


@pytest.mark.parametrize(("addresses", "items"), [("abc", 8), ("aaa", 24)])
def test_three_peoples_answers_meet_unless_they_would_count_as_one(addresses, items):
    for number in range(30):
        predict_all(make_place(f"Place {number}"), 0.1)
    offered = [tag.pk for tag in Tag.objects.all()]
    for word, address in zip(["Sad", "Dark", "Open"], addresses, strict=True):
        tagger = survey.Tagger(word, address)
        for _ in range(8):
            survey.record(survey.next_item("place", tagger, []), tagger, offered, tag_ids(word))
    assert Judgement.objects.values("place").distinct().count() == items


def test_an_item_that_a_neighbour_answered_is_still_asked_last():
    judge(place := make_place(), "Calm", address_hash="home")
    assert survey.next_item("place", survey.Tagger("ada", "home"), []) == place


def test_a_skip_and_a_refused_answer_store_nothing(client, monkeypatch):
    first, second = make_place("A"), make_place("B")
    client.cookies["skipped-places"] = f"x.{10**30}"
    assert answer(client, first, action="skip").context["item"] == second
    assert answer(client, second, action="skip").context["item"] is None
    monkeypatch.setattr(survey, "MAX_ANSWERS_PER_HOUR", 0)
    assert answer(client, first).status_code == 429
    assert not Session.objects.exists()


def test_an_address_starts_only_so_many_sessions_but_may_always_log_in(monkeypatch, admin_user):
    monkeypatch.setattr(sessions, "MAX_NEW_PER_HOUR", 2)
    place, known, stranger = make_place(), Client(), Client()
    stranger.cookies["sessionid"] = "made0up0by0the0caller"
    pages = [answer(client, place) for client in (known, Client(), Client(), stranger, known)]
    assert [page.status_code for page in pages] == [200, 200, 429, 429, 200]
    assert Session.objects.count() == 2
    assert answer(Client(REMOTE_ADDR="192.0.2.1"), place).status_code == 200
    login = {"username": admin_user.username, "password": "password"}
    assert Client().post("/admin/login/", login).status_code == 302


def test_drafts_and_uncleared_tracks_are_neither_shown_nor_accepted(client):
    hidden = [make_place(is_published=False), make_track(rights=Rights.BY_LICENCE)]
    assert "Nothing to tag yet" in client.get("/tag/").text
    for item in hidden:
        answer(client, item)
    assert not Judgement.objects.exists()


def test_a_track_comes_with_its_player_and_attribution(client):
    track = make_track("<b>Air</b>", composer="Bach", licence="CC0")
    page = client.get("/tag/").text
    assert f'src="{track.audio_path}"' in page
    assert "“&lt;b&gt;Air&lt;/b&gt;” by Bach (CC0)" in page


def test_a_second_submit_replaces_the_first(client):
    track = make_track()
    answer(client, track, "Calm")
    answer(client, track, "Sad")
    assert Judgement.objects.get().chosen == tag_ids("Sad")


def test_an_item_has_an_address_that_shows_the_answer_given(client):
    first, second = make_place("A"), make_place("B")
    assert answer(client, first).context["address"] == f"/tag/places/{second.pk}/"
    back = client.get(f"/tag/places/{first.pk}/").context
    assert (back["item"], back["ticked"]) == (first, tag_ids("Calm"))
    assert Client().get(f"/tag/places/{first.pk}/").context["ticked"] == []
    draft = make_place("Secret", is_published=False)
    assert "Secret" not in client.get(f"/tag/places/{draft.pk}/", follow=True).text


@pytest.mark.parametrize(("kind", "make"), [("places", make_place), ("tracks", make_track)])
def test_back_reload_and_a_second_tab_keep_answers_with_their_items(
    kind, make, live_server, monkeypatch, page
):
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps a loop in this thread.
    items = [make(name) for name in ("Alpha", "Beta")]
    Track.objects.update(playable_audio=media.save("tune.mp3", ContentFile(b"sound")))
    page = page.context.browser.new_context().new_page()
    page.goto(f"{live_server.url}/tag/{kind}/")
    first, second = sorted(items, key=lambda item: f"/{item.pk}/" not in page.url)
    page.get_by_label("Calm").check()
    send(page, "None fits")  # Refused, which leaves a POST in the history.
    expect(page.get_by_role("alert")).to_be_focused()  # Or a long description would hide it.
    answer_and_come_back(page, "Save and next")
    page.go_back()
    page.get_by_label("Calm").uncheck()
    page.get_by_label("Sad").check()
    send(page, "Save and next")
    answer_and_come_back(page, "None fits")
    assert "Thank you" in page.content()
    saved = {judgement.item: judgement.chosen for judgement in Judgement.objects.all()}
    assert (saved, Judgement.objects.count()) == ({first: tag_ids("Sad"), second: []}, 2)


def test_an_answer_is_kept_without_scripts_whichever_address_showed_the_item(client):
    make_place()
    page = OpenPage(client, "/tag/")
    action = re.search('<form method="post" action="(.*?)"', page.response.text)[1]
    client.post(action, page.values | {"chosen": tag_ids("Calm"), "action": "save"})
    assert Judgement.objects.get().chosen == tag_ids("Calm")


def test_no_word_counts_only_when_it_is_meant(client):
    track = make_track()
    assert "Tick at least one word" in answer(client, track, "").text
    refused = answer(client, track, "Calm", action="none")
    assert "untick them first" in refused.text
    assert refused.context["ticked"] == tag_ids("Calm")
    assert not Judgement.objects.exists()
    answer(client, track, "", action="none")
    assert (Judgement.objects.get().chosen, len(Judgement.objects.get().offered)) == ([], 24)


@pytest.mark.parametrize(
    ("addresses", "agreed"),
    [
        (["192.0.2.1", "192.0.2.2"], True),
        (["192.0.2.1", "192.0.2.1"], False),
        (["2001:db8::1", "2001:db8::2"], False),
        (["::ffff:192.0.2.1", "::ffff:192.0.2.2"], True),
    ],
)
def test_two_browsers_count_separately_only_at_two_addresses(addresses, agreed):
    track = make_track()
    for address in addresses:
        answer(Client(REMOTE_ADDR=address), track)
    assert bool(profile_of(track)) == agreed
    assert addresses[0] not in str(Judgement.objects.values())


def test_signed_in_taggers_always_count(django_user_model):
    track = make_track()
    for name in "ab":
        client = Client()
        client.force_login(django_user_model.objects.create_user(name))
        answer(client, track)
    assert profile_of(track)


def test_one_address_cannot_flood_the_survey(monkeypatch):
    monkeypatch.setattr(survey, "MAX_ANSWERS_PER_HOUR", 2)
    track = make_track()
    assert [answer(Client(), track).status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.django_db
def test_a_first_answer_sent_twice_counts_once(client):
    make_place()
    page = OpenPage(client, "/tag/places/")
    for _ in range(2):
        client.cookies.pop("sessionid", None)  # The first answer has not come back yet.
        client.post(page.url, page.values | {"chosen": tag_ids("Calm"), "action": "save"})
    assert Judgement.objects.count() == 1
