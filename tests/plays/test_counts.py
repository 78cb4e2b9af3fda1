import json
from datetime import UTC, datetime, time, timedelta
from uuid import uuid4

import pytest
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from apps.catalog.models import Place, Track
from apps.curation.merges.places import merge_places
from apps.curation.retention import untouched
from apps.guides.models import Walk
from apps.plays import views
from apps.plays.counting import Event, record
from apps.plays.models import DailyCount, Receipt
from tests.api.clients import client_with_key
from tests.databases import at_once
from tests.factories import make_place, make_track
from tests.plays.conftest import exported

pytestmark = pytest.mark.django_db

REPORT = "/admin/plays/dailycount/"


@pytest.fixture
def dom():
    return make_place("Dom", city="Köln")


@pytest.fixture
def air():
    return make_track("Air", "Bach", "Trio Müller", isrc="GBAYE6900531", licence="CC0")


def play(track, place=None, days_ago=0, **fields):
    at = timezone.now() - timedelta(days=days_ago)
    ids = {"id": str(uuid4()), "track_id": track.pk, "place_id": place and place.pk}
    return ids | {"played_at": at.isoformat(), **fields}


def report(*plays):
    return client_with_key().post("/api/v1/plays/", {"plays": plays}, "application/json")


def tell(client, *events):
    events = [{"id": uuid4().hex, "ageS": 0, **event} for event in events]
    return client.post("/counts/", events, "application/json")


def day(days_ago):
    return str(timezone.localdate() - timedelta(days=days_ago))


def test_the_export_has_what_an_app_reported_once_however_often_it_was_sent(dom, air):
    jig = make_track("=Jig", performer="@Band")
    plays = [play(air, dom), play(air, dom), play(air, dom, 3), play(jig)]
    assert report(*plays[:2], plays[0]).json() == {"counted": 2, "repeated": 1, "ignored": []}
    assert report(*plays).json() == {"counted": 2, "repeated": 2, "ignored": []}

    columns = ("day", "place", "title", "isrc", "composers", "performers", "plays")
    assert exported(columns=columns) == [
        (day(3), "Dom", "Air", "GBAYE6900531", "Bach", "Trio Müller", "1"),
        (day(0), "", "'=Jig", "", "", "'@Band", "1"),
        (day(0), "Dom", "Air", "GBAYE6900531", "Bach", "Trio Müller", "2"),
    ]
    assert exported("--from", day(3), "--to", day(3)) == [("Dom", "Air", "1")]
    assert exported("--totals", columns=("title", "plays")) == [("'=Jig", "1"), ("Air", "3")]
    with pytest.raises(CommandError, match="ends before"):
        exported("--from", day(0), "--to", day(1))


def test_a_play_that_cannot_be_counted_does_not_hold_up_the_others(dom, air):
    odd = [play(air, days_ago=91), play(air, days_ago=-2), play(air, track_id=999)]
    answer = report(*odd, play(air, place_id=999), play(air, dom, days_ago=-0.9)).json()
    assert [one["id"] for one in answer["ignored"]] == [one["id"] for one in odd]
    assert exported(columns=("day", "place", "plays")) == [(day(0), "", "1"), (day(0), "Dom", "1")]


def test_a_faulty_or_oversized_batch_counts_nothing(air):
    for fault in [{"id": "1"}, {"played_at": "today"}, {"listener": "Ann"}]:
        assert report(play(air), play(air, **fault)).status_code == 400
    assert "at most 500" in report(*[play(air)] * 501).text
    assert exported() == []


def test_a_day_is_the_sites_own(settings, air):
    settings.TIME_ZONE = "Asia/Tokyo"
    evening = datetime.combine(datetime.now(UTC).date() - timedelta(days=5), time(20), UTC)
    report(play(air, played_at=evening.isoformat()))
    assert DailyCount.objects.get().day == evening.date() + timedelta(days=1)


def test_senders_at_the_same_moment_lose_and_double_nothing(dom, air):
    def event():
        return Event(uuid4(), timezone.now(), dom.pk, track_id=air.pk)

    shared = event()
    at_once(lambda: record([shared, event()]), threads=4)
    assert exported() == [("Dom", "Air", "5")]


def test_a_receipt_goes_once_its_play_would_be_too_old(air):
    kept, _ = (Receipt.objects.create(pk=uuid4(), day=day(ago)) for ago in (91, 93))
    record([])
    assert Receipt.objects.get().pk == kept.pk


def test_counts_outlive_merges_and_deletions(admin_user, admin_client, dom, air):
    twin, walk = make_place("Cathedral"), Walk.objects.create(name="Round")
    late = play(air, twin)
    report(play(air, dom), play(air, twin))
    tell(Client(), {"placeId": twin.pk}, {"walkId": walk.pk})
    merge_places(dom, [twin], admin_user)
    report(late)
    assert exported() == [("Dom", "Air", "3")]

    Track.objects.update(isrc="DEA123456789", is_demo=True)
    assert untouched(Track).count() == 1
    for model in (Track, Place, Walk):
        model.objects.all().delete()
    report(play(make_track("Jig")))
    assert exported(columns=("place", "title", "isrc", "composers", "plays")) == [
        ("", "Jig", "", "", "1"),
        ("Dom", "Air", "DEA123456789", "Bach", "3"),
    ]
    shown = admin_client.get(REPORT).context
    assert [(row["place"], row["scans"], row["plays"]) for row in shown["places"]] == [
        ("Dom", 1, 3)
    ]
    assert [(row["walk"], row["scans"]) for row in shown["walks"]] == [("Round", 1)]


def test_a_coach_party_is_counted_without_cookies_and_a_flood_is_not(client, dom, air, monkeypatch):
    heard = {"placeId": dom.pk, "trackId": air.pk}
    for _ in range(60):
        response = tell(Client(enforce_csrf_checks=True), {"placeId": dom.pk}, *[heard] * 30)
        assert (response.status_code, response.cookies) == (204, {})
    monkeypatch.setattr(views, "MAX_PER_HOUR", 99)
    refusal = tell(client, *[heard] * 100)
    assert (refusal.status_code, refusal["Retry-After"].isdigit()) == (429, True)
    assert sorted(DailyCount.objects.values_list("scans", "plays")) == [(0, 1800), (60, 0)]


def test_what_no_page_of_ours_sends_is_refused(client, dom):
    for events in [[], [{"placeId": 2**63}], [{"ageS": 10**20}], [{"placeId": dom.pk}] * 101]:
        assert tell(client, *events).status_code == 400
    scan = json.dumps([{"id": uuid4().hex, "ageS": 0, "placeId": dom.pk}])
    assert client.post("/counts/", scan, "text/plain").status_code == 400  # As any site's form may.
    assert client.post("/counts/", b'[{"id": "\xff"}]', "application/json").status_code == 400
    assert tell(client, {}, {"walkId": 7}, {"placeId": dom.pk, "ageS": 2**32}).status_code == 204
    assert not DailyCount.objects.exists()


def test_curators_see_and_export_a_period(admin_client, dom, air):
    assert "Nothing was scanned" in admin_client.get(REPORT).text
    report(play(air, dom), play(air, dom, 2), play(air, dom, 2), play(air, dom, 30))
    tell(Client(), {"placeId": dom.pk, "ageS": 24 * 3600})

    def chart(**period):
        return json.loads(admin_client.get(REPORT, period).context["chart"])

    scans, plays = (series["data"] for series in chart()["datasets"])
    assert (len(plays), scans[-3:], plays[-3:], sum(plays)) == (30, [0, 1, 0], [2, 0, 1], 3)
    year = chart(first=day(365))
    assert (year["labels"][-1], sum(year["datasets"][1]["data"])) == (day(0)[:7], 4)

    sheet = admin_client.get(REPORT, {"first": day(2), "export": "totals"}).content
    assert sheet.decode("utf-8-sig").splitlines()[1].endswith('Trio Müller (CC0)",3')
    for period in [{"first": "soon"}, {"first": day(-1)}, {"first": "0001-01-01"}]:
        assert 'role="alert"' in admin_client.get(REPORT, period | {"export": "days"}).text
