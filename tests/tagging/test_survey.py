import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from apps.catalog.models import Rights
from apps.tagging import survey
from apps.tagging.models import Judgement, Tag
from apps.tagging.profiles import kind_of, profile_of
from placemusic import sessions
from tests.factories import judge, make_place, make_track, tag_ids
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db


def answer(client, item, words="Calm", action="save"):
    offered = [tag.pk for tag in Tag.objects.all()]
    data = {"item": item.pk, "offered": offered, "chosen": tag_ids(words), "action": action}
    return client.post(f"/tag/{kind_of(item)}s/", data, follow=True)


def test_least_judged_items_come_first_and_never_twice(client):
    busy, fresh, middling = (make_place(name) for name in "ABC")
    for place in (busy, busy, middling):
        judge(place, "Calm")
    assert client.get("/tag/").context["item"] == fresh
    assert answer(client, fresh).context["item"] == middling
    assert answer(client, middling, action="skip").context["item"] == busy
    assert "Thank you" in answer(client, busy).text
    assert middling.judgements.count() == 1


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


def test_the_short_cut_to_an_unjudged_item_gives_what_counting_would(monkeypatch):
    places = [make_place(f"Place {n}", pk=1 + 4999 * n) for n in range(60)]
    judge(places[0], "Calm")

    def asked():
        return [survey.next_item("place", survey.Tagger(str(n)), []) for n in range(30)]

    quickly = asked()
    monkeypatch.setattr(survey, "IDS_TRIED", 0)
    assert quickly == asked()
    assert len(set(quickly)) > 10


@pytest.mark.django_db
def test_a_first_answer_sent_twice_counts_once(client):
    make_place()
    page = OpenPage(client, "/tag/places/")
    for _ in range(2):
        client.cookies.pop("sessionid", None)  # The first answer has not come back yet.
        client.post(page.url, page.values | {"chosen": tag_ids("Calm"), "action": "save"})
    assert Judgement.objects.count() == 1
