import pytest
from django.contrib.auth.models import Permission, User
from django.urls import reverse

from apps.catalog.models import Place
from apps.curation.retention import untouched
from apps.sources import jobs
from apps.sources.dialects import DIALECTS
from apps.sources.forms import SERVICES
from apps.sources.models import Fetch
from tests.factories import make_place
from tests.sources.conftest import fetch, run, work_on
from tests.sources.stand_in import Reply

pytestmark = pytest.mark.django_db


def test_pages_and_requests_contact_no_service(admin_client, services, palace):
    page = admin_client.get(reverse("live-place", args=[palace.pk]))
    assert "Fetch from DBpedia" in page.text
    assert not Fetch.objects.exists()
    page = admin_client.post(reverse("live-search"), {"name": "Old"}, follow=True)
    assert "Waiting to start" in page.text
    for name in ("live-neighbourhood", "live-recordings"):
        admin_client.post(reverse(name, args=[palace.pk]), {"service": "DBpedia"})
    assert (Fetch.objects.count(), services.requests) == (3, [])


def test_the_page_reloads_with_the_candidates_as_text(admin_client, services):
    services.add_item("Q7", "Old <b>Mill</b>")
    fetch = jobs.ask("search", name="Old")
    status = reverse("live-status", args=[fetch.pk])
    assert "HX-Refresh" not in admin_client.get(status)
    work_on(fetch)
    assert "HX-Refresh" in admin_client.get(status)
    page = admin_client.get(reverse("live-candidates", args=[fetch.pk]))
    assert "Old &lt;b&gt;Mill" in page.text


def test_a_search_with_no_result_a_pause_and_a_failure_each_say_so(admin_client, services):
    def shown():
        work_on(fetch := jobs.ask("search", name="Old"))
        return admin_client.get(reverse("live-candidates", args=[fetch.pk])).text

    assert "Wikidata has nothing of that name" in shown()
    services.tamper = lambda request, reply: Reply(status=500)
    assert "Wikidata answered 500" in shown()
    services.tamper = lambda request, reply: Reply(status=429)
    assert "has asked us to wait" in shown()


def test_a_missing_contact_is_explained(admin_client, settings):
    settings.CONTACT = ""
    assert "PLACEMUSIC_CONTACT" in admin_client.get(reverse("live-search")).text


def test_a_failed_search_leaves_the_earlier_recordings_listed(admin_client, services, palace):
    services.add_file("The Fiakers live.ogg", b"", "GFDL")
    fetch(palace)
    run("recordings", palace)
    services.tamper = lambda request, reply: Reply(reply.body[:-1])
    run("recordings", palace)
    page = admin_client.get(reverse("live-place", args=[palace.pk])).text
    for text in ("The Fiakers live", "Needs clearing", "was cut short"):
        assert text in page


def test_only_what_was_offered_can_be_asked_for(admin_client, palace):
    search = jobs.ask("search", name="Old")
    for name, key, data in [
        ("live-tracks", palace.pk, {"offers": "http://127.0.0.1/a.ogg"}),
        ("live-tracks", palace.pk, {}),
        ("live-neighbourhood", palace.pk, {"service": "Elsewhere"}),
        ("live-candidates", search.pk, {"service": "Wikidata", "item_id": "Q1|Q2"}),
    ]:
        page = admin_client.post(reverse(name, args=[key]), data, follow=True)
        assert len(page.context["messages"]) == 1
    assert Fetch.objects.get() == search


def test_every_page_checks_permissions(client, palace):
    user = User.objects.create_user("reader", is_staff=True)
    client.force_login(user)
    fetch = jobs.ask("search", name="Old")
    reading = [reverse("live-place", args=[palace.pk]), reverse("live-status", args=[fetch.pk])]
    assert [client.get(url).status_code for url in reading] == [403, 403]
    user.user_permissions.add(Permission.objects.get(codename="view_place"))
    assert [client.get(url).status_code for url in reading] == [200, 200]
    acting = [
        reverse("live-search"),
        *(reverse(f"live-{name}", args=[fetch.pk]) for name in ("candidates", "picked")),
        *(
            reverse(f"live-{name}", args=[palace.pk])
            for name in ("search", "neighbourhood", "recordings", "tracks")
        ),
    ]
    assert {client.post(url).status_code for url in acting} == {403}


def test_the_pages_offer_every_dialect():
    assert list(DIALECTS) == SERVICES


def test_a_fetch_does_not_make_a_demo_place_the_users():
    place = make_place(is_demo=True)
    jobs.ask("recordings", place)
    assert list(untouched(Place)) == [place]
