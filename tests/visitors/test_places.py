import re

import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from apps.catalog.models import Picture, Place, Rights, Track
from apps.core.names import slug_of
from apps.curation.merges.places import merge_places
from apps.guides.models import Walk
from apps.recommendations import listings
from apps.recommendations.models import Feedback, Rule
from apps.recommendations.results import DEFAULT_LIMIT, recommend
from apps.search import index
from apps.search.jobs import store_index
from apps.visitors import slugs, verdicts
from tests.factories import make_place, make_track, run_jobs
from tests.visitors.conftest import rank_all

pytestmark = pytest.mark.django_db


def playable(response):
    return re.findall(r'data-title="([^"]+)"', response.text)


def withhold(*titles):
    Track.objects.filter(title__in=titles).update(rights=Rights.WITHHELD)


def test_a_place_shows_its_picture_music_reasons_credits_and_surroundings(client, town):
    Picture.objects.create(place=town.chapel, image="a.jpg", credit="A painter, CC BY")
    response = client.get(town.chapel.get_absolute_url())
    assert playable(response) == ["Hymn", "Psalm", "Lullaby"]
    for text in [
        "Picture: A painter, CC BY",
        "The music feels spiritual and calm, like the place itself.",
        "“Hymn” by Composer of Hymn (CC0)",
        town.walk.get_absolute_url(),
        town.fair.get_absolute_url(),
        "560 m",
    ]:
        assert text in response.text


def test_pages_take_no_more_queries_for_more_tracks(client, town, django_assert_max_num_queries):
    for number in range(DEFAULT_LIMIT):
        make_track(f"Chant {number}", f"Monk {number}", tags="Calm Spiritual")
    rank_all()
    client.get(town.chapel.get_absolute_url())  # It reads what is then kept.
    with django_assert_max_num_queries(7):
        assert len(playable(client.get(town.chapel.get_absolute_url()))) == DEFAULT_LIMIT
    with django_assert_max_num_queries(2):
        client.get(town.chapel.get_absolute_url() + "sign/")


def test_the_walks_that_pass_a_place_follow_every_change(client, town, admin_user):
    def walks_at(place):
        shown = client.get(place.get_absolute_url()).context["walks"]
        return [(walk.name, walk.stop_count) for walk in shown]

    mill = make_place("Mill", latitude=48, longitude=16)
    assert (walks_at(town.chapel), walks_at(mill)) == ([("Up the hill", 3)], [])
    merge_places(mill, [town.keep], admin_user)
    assert walks_at(mill) == [("Up the hill", 3)]
    town.fair.delete()
    assert walks_at(town.chapel) == [("Up the hill", 2)]
    Walk.objects.update(is_published=False)
    assert walks_at(town.chapel) == []


def test_lifted_rights_and_bans_apply_on_the_next_request(client, town):
    withhold("Hymn")
    Rule.objects.create(kind="ban", track=town.tracks["Psalm"], reason="No")
    response = client.get(town.chapel.get_absolute_url())
    assert playable(response) == ["Lullaby"]
    assert response.text.index("Lullaby") < response.text.index("Hymn")
    assert town.tracks["Hymn"].audio_path not in response.text
    assert "Psalm" not in response.text
    assert "no-cache" in response["Cache-Control"]


def test_playable_music_is_found_below_a_list_of_uncleared_tracks(client, town, admin_user):
    for number in range(DEFAULT_LIMIT):
        make_track(f"Chant {number}", tags="Calm Spiritual", rights=Rights.WITHHELD)
    withhold("Hymn", "Psalm")
    rank_all()
    assert playable(client.get(town.chapel.get_absolute_url())) == ["Lullaby"]

    listings.approve(town.chapel, admin_user)
    response = client.get(town.chapel.get_absolute_url())
    assert playable(response) == []
    assert "We may not play these recordings" in response.text


def test_a_clashing_track_plays_only_from_an_approved_list(client, admin_client, admin_user):
    memorial = make_place("Memorial", "Sad Dark")
    url = memorial.get_absolute_url()
    make_track("Disco", tags="Bouncy Dark")
    make_track("Other", tags="Calm")
    rank_all()
    assert "also clashes with it" in admin_client.get(url).text

    for number in range(DEFAULT_LIMIT):
        make_track(f"Lament {number}", tags="Sad", rights=Rights.WITHHELD)
    rank_all()
    assert playable(client.get(url)) == []

    Track.objects.filter(title__startswith="Lament").delete()
    pin = Rule.objects.create(kind="pin", place=memorial, track=Track.objects.get(title="Disco"))
    listings.approve(memorial, admin_user)
    pin.delete()
    rank_all()
    assert playable(client.get(url)) == ["Disco"]
    (result,) = recommend(memorial).results
    assert result.remarks == ["It clashes: it is Bouncy, and the place Sad."]


def test_only_curators_are_told_what_a_place_without_music_lacks(client, admin_client):
    url = make_place().get_absolute_url()
    assert "No music yet" in client.get(url).text
    assert "import some tracks" not in client.get(url).text
    assert "import some tracks" in admin_client.get(url).text


def test_users_text_stays_text(client, town):
    markup = '"><script>alert(1)</script>'
    Place.objects.update(name=markup, city=markup, kind=markup, description=markup)
    Track.objects.update(title=markup, attribution=markup)
    place_url, walk_url = Place.objects.first().get_absolute_url(), town.walk.get_absolute_url()
    for url in ["/", place_url, place_url + "sign/", walk_url, walk_url + "signs/"]:
        text = client.get(url).text
        assert "&lt;script&gt;alert" in text
        assert "<script>alert" not in text


@pytest.mark.parametrize("page", ["", "sign/"])
def test_an_old_slug_an_id_and_a_bare_name_lead_to_the_place(client, page):
    place = make_place("St. Thomas Church")
    for slug in [f"old-name-{place.pk}", place.pk, "st-thomas-church", "St-Thomas-Church"]:
        assert client.get(f"/places/{slug}/{page}").url == place.get_absolute_url() + page


def test_a_name_that_ends_in_a_number_is_not_taken_for_an_id(client):
    other = make_place("Museum")
    pier = make_place(f"Pier {other.pk}")
    assert client.get(f"/places/pier-{other.pk}/").url == pier.get_absolute_url()


def test_on_a_large_site_no_request_reads_every_name(client, admin_user, monkeypatch):
    monkeypatch.setattr("apps.search.models.PLACES_READ_AT_ONCE", 0)
    dom, mill, twin, _ = (make_place(name) for name in ["Dom", "Mill", "Old Mill", "Bridge"])
    old_addresses = {dom.slug: dom, twin.slug: mill, "old-mill": mill, "minster": dom}
    dom.name = "Minster"
    dom.save()
    merge_places(mill, [twin], admin_user)
    run_jobs(store_index)

    read = []
    for module in (index, slugs):
        monkeypatch.setattr(module, "slug_of", lambda *key: read.append(key[0]) or slug_of(*key))
    for slug, place in old_addresses.items():
        assert client.get(f"/places/{slug}/").url == place.get_absolute_url()
    assert client.get("/places/nowhere/").status_code == 404
    assert set(read) == {"Minster", "Old Mill"}


def test_a_name_in_another_script_has_an_address(client):
    assert "清水寺" in client.get(make_place("清水寺").get_absolute_url()).text


@pytest.mark.parametrize("slug", ["twin", "nowhere", "0", f"x-{10**18 - 1}", f"x-{10**30}"])
def test_a_slug_that_fits_no_place_or_several_is_not_found(client, slug):
    make_place("Twin")
    make_place("Twin")
    assert client.get(f"/places/{slug}/").status_code == 404


def test_a_draft_is_seen_only_by_staff_who_may_view_places(client, django_user_model):
    draft = make_place("Secret", is_published=False)
    url = draft.get_absolute_url()
    staff = django_user_model.objects.create_user("staff", is_staff=True)
    for path in [url, url + "sign/", f"/places/{draft.pk}/", "/places/secret/"]:
        assert client.get(path).status_code == 404
    client.force_login(staff)
    assert client.get(url).status_code == 404
    staff.user_permissions.add(Permission.objects.get(codename="view_place"))
    assert "This place is a draft" in client.get(url).text


def test_a_song_lists_the_published_places_where_it_may_play(client, town):
    hymn, link = town.tracks["Hymn"], town.chapel.get_absolute_url()
    assert link in client.get(f"/tracks/{hymn.pk}/").text
    ban = Rule.objects.create(kind="ban", place=town.chapel, track=hymn, reason="No")
    assert link not in client.get(f"/tracks/{hymn.pk}/").text
    ban.delete()
    Place.objects.update(is_published=False)
    assert link not in client.get(f"/tracks/{hymn.pk}/").text


class TestFeedback:
    @pytest.fixture
    def answer(self, town):
        def post(client, suits="yes", track=town.tracks["Hymn"].pk, **extra):
            fields = {"track": track, "suits": suits}
            return client.post(f"/places/{town.chapel.pk}/feedback/", fields, **extra)

        return post

    def counts(self):
        return list(Feedback.objects.values_list("suits", "does_not_suit", "callers"))

    def test_an_answer_is_shown_again_and_replaces_the_last(self, client, answer):
        answer(client, "yes")
        page = answer(client, "no", follow=True).text
        assert re.findall(r'value="(\w+)" aria-pressed="true"', page) == ["no"]
        assert self.counts() == [(0, 1, 1)]

    def test_browsers_at_one_address_are_one_caller(self, answer):
        for address in ["192.0.2.1", "192.0.2.1", "192.0.2.2"]:
            answer(Client(REMOTE_ADDR=address))
        assert self.counts() == [(3, 0, 2)]
        assert "192.0.2" not in str(list(Feedback.objects.get().opinions.values()))

    def test_a_browser_that_changes_its_address_is_still_one_caller(self, client, answer):
        for number in range(5):
            answer(client, "no" if number else "yes", REMOTE_ADDR=f"192.0.2.{number}")
        assert self.counts() == [(0, 1, 1)]

    def test_an_address_is_limited_whatever_its_cookies(self, answer, monkeypatch):
        monkeypatch.setattr(verdicts, "MAX_PER_ADDRESS_PER_HOUR", 1)
        answer(Client())
        refusal = answer(Client())
        assert (refusal.status_code, refusal["Retry-After"].isdigit()) == (429, True)
        assert "too many" in answer(Client(), HTTP_ACCEPT="application/json").json()["message"]
        assert self.counts() == [(1, 0, 1)]

    def test_a_coach_party_is_heard_though_one_of_its_browsers_floods(self, answer, monkeypatch):
        monkeypatch.setattr(verdicts, "MAX_PER_HOUR", 3)
        flooder, *party = browsers = [Client() for _ in range(61)]
        for number, browser in enumerate(browsers):
            browser.cookies["csrftoken"] = f"{number:032}"
        assert [answer(flooder).status_code for _ in range(5)] == [302] * 3 + [429] * 2
        assert {answer(browser).status_code for browser in party * 3} == {302}
        assert self.counts() == [(61, 0, 1)]

    def test_a_forged_or_malformed_answer_and_one_for_a_draft_are_refused(self, client, answer):
        assert answer(Client(enforce_csrf_checks=True)).status_code == 403
        for fields in [{"suits": "maybe"}, {"track": 10**30}, {"track": "\0"}, {"track": ""}]:
            assert answer(client, **fields).status_code == 400
        Place.objects.update(is_published=False)
        assert answer(client).status_code == 404
        assert self.counts() == []
