import logging
import re
from datetime import date, timedelta
from itertools import product

import httpx
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.api.views.feedback import OF_A_LISTENER
from apps.catalog.models import Place, Rights, Track
from apps.core.versioned_cache import renew
from apps.recommendations.listings import approve
from apps.recommendations.models import Feedback, Rule
from apps.tagging.decisions import decide
from placemusic.monitoring.logs import ContextFilter
from tests.api.clients import listed, patch, post, refusal
from tests.factories import make_place, tag_ids

pytestmark = pytest.mark.django_db

NEARBY = "nearby/?lat=51.339&lon=12.373"


def id_of(title):
    return Track.objects.get(title=title).pk


def titles_nearby(api, options=""):
    (tracks,) = listed(api, f"{NEARBY}&{options}", "recommendations")
    return [track["title"] for track in tracks]


def test_recommendations_come_with_reasons_audio_gain_and_attribution(api, church):
    answer = api.get(f"/api/v1/places/{church.pk}/recommendations/?limit=1").json()
    (air,) = answer.pop("results")
    assert answer == {"method": "curated", "missing": None, "fit": 0.76, "fit_level": "good"}
    assert air.pop("score") > 0
    assert air.pop("reasons") == ["The music feels calm and spiritual, like the place itself."]
    assert air == {
        "track_id": id_of("Air"),
        "title": "Air",
        "musicians": ["Bach"],
        "genre": "Classical",
        "voice": "instrumental",
        "duration_s": 1,
        "gain_db": -2.4,
        "audio_url": f"http://testserver/audio/{id_of('Air')}/",
        "attribution": "“Air” by Bach (CC0)",
    }


def test_every_wish_reaches_both_endpoints(api, church):
    for options, titles in {
        "": ["Air", "Blue", "Secret"],
        "limit=2": ["Air", "Blue"],
        "genres=jazz": ["Blue"],
        "genres=jazz&genres=FOLK&method=tag": ["Blue", "Secret"],
        "method=knowledge": [],
        "balance=1": [],
        f"exclude={id_of('Air')},{id_of('Secret')}": ["Blue"],
        "min_duration_s=10&max_duration_s=100": ["Secret"],
        "playable=true": ["Air", "Blue"],
        "method=genre&genres=jazz&seed=-5": ["Blue"],
    }.items():
        assert listed(api, f"places/{church.pk}/recommendations/?{options}", "title") == titles
        assert titles_nearby(api, options) == titles
    leaning = titles_nearby(api, "genres=folk&lean=true")
    assert leaning.index("Secret") < leaning.index("Blue")


def test_nearby_gives_the_nearest_first_and_says_why_there_is_nothing(api, church):
    make_place("West", latitude=0, longitude=179.999)
    make_place("East", latitude=0, longitude=-179.9995)
    east, west = api.get("/api/v1/nearby/?lat=0&lon=180").json()["results"]
    assert [(p["name"], p["distance_m"]) for p in (east, west)] == [("East", 55.6), ("West", 111.2)]
    assert (east["recommendations"], bool(east["missing"])) == ([], True)
    assert listed(api, NEARBY, "url") == [f"http://testserver{church.get_absolute_url()}"]
    at_the_pole = api.get("/api/v1/nearby/?lat=90&lon=0").json()
    assert (at_the_pole["results"], church.name in at_the_pole["missing"]) == ([], True)


def test_tags_find_music_and_a_track_finds_places(api, church):
    assert listed(api, "match/?tags=dark,strong&playable=true", "title") == ["Blue"]
    (place,) = api.get(f"/api/v1/tracks/{id_of('Air')}/places/").json()["results"]
    assert (place["id"], place["score"] > 0, bool(place["reasons"])) == (church.pk, True, True)


@pytest.mark.parametrize(
    "change", [{"rights": Rights.WITHHELD}, {"rights_until": date(2020, 1, 1)}]
)
def test_lifted_rights_end_the_audio_on_the_next_request(writer, church, served, change):
    before = writer.get(f"/api/v1/{NEARBY}")
    address = before.json()["results"][0]["recommendations"][0]["audio_url"]
    address = address.replace("http://testserver", served)
    assert httpx.get(address, headers={"Range": "bytes=0-3"}, timeout=60).content == b"RIFF"

    patch(writer, f"tracks/{id_of('Air')}/", **change)
    assert httpx.get(address, timeout=60).status_code == 404
    after = writer.get(f"/api/v1/{NEARBY}", headers={"If-None-Match": before["ETag"]})
    assert after.json()["results"][0]["recommendations"][0]["audio_url"] is None
    for path in ["tracks/", f"places/{church.pk}/recommendations/", "match/?tags=calm,spiritual"]:
        assert listed(writer, path, "audio_url")[0] is None
    assert titles_nearby(writer, "playable=true") == ["Blue"]


def test_a_ban_takes_effect_on_the_next_request(api, church):
    Rule.objects.create(kind=Rule.Kind.BAN, track_id=id_of("Air"), reason="Overplayed")
    for options in ["", "method=tag", "method=genre&genres=classical,jazz"]:
        assert titles_nearby(api, options)[0] == "Blue"
    assert listed(api, "match/?tags=calm", "title") == ["Blue"]
    assert listed(api, f"tracks/{id_of('Air')}/places/") == []


def test_a_repeated_question_costs_one_query(api, church, django_assert_num_queries):
    first = api.get(f"/api/v1/{NEARBY}").json()
    with django_assert_num_queries(1):
        assert api.get(f"/api/v1/{NEARBY}").json() == first


def test_kept_answers_are_those_of_a_fresh_reading(api, church):
    for number in range(7):
        tags = "Calm Dark" if number % 2 else "Bouncy"
        make_place(f"Inn {number}", tags, latitude=51.34 + number / 1000, longitude=12.37)
    call_command("rank", "--all")
    for latitude, options in product([51.33, 51.35, 51.343], ["places=1", "limit=1", "playable=1"]):
        address = f"/api/v1/nearby/?lat={latitude}&lon=12.37&{options}"
        fresh = api.get(f"{address}&exclude=0").json()  # An answer with exclusions is not kept.
        assert api.get(address).json() == api.get(address).json() == fresh


def test_every_change_reaches_a_kept_answer_at_once(api, church, monkeypatch):
    def answer():
        (place,) = api.get(f"/api/v1/{NEARBY}").json()["results"]
        return [(one["title"], bool(one["audio_url"])) for one in place["recommendations"]]

    Track.objects.filter(title="Air").update(rights_until=timezone.localdate())
    assert answer() == [("Air", True), ("Blue", True), ("Secret", False)]
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    assert answer() == [("Air", False), ("Blue", True), ("Secret", False)]
    Track.objects.filter(title="Blue").update(rights=Rights.WITHHELD)
    assert answer() == [("Air", False), ("Blue", False), ("Secret", False)]

    approve(Place.objects.get(), None)
    assert len(answer()) == 3
    Rule.objects.create(kind=Rule.Kind.BAN, track_id=id_of("Air"), reason="Overplayed")
    assert answer() == [("Blue", False), ("Secret", False)]
    Rule.objects.create(kind=Rule.Kind.BAN, tag_id=tag_ids("Strong")[0], reason="Too loud")
    assert answer() == [("Blue", False)]
    decide(Track.objects.get(title="Secret"), set(), set(tag_ids("Strong")))
    assert answer() == [("Blue", False), ("Secret", False)]
    Rule.objects.all().delete()
    assert len(answer()) == 3

    Place.objects.update(music_policy="silence")
    assert answer() == []
    Place.objects.update(is_published=False)
    assert listed(api, NEARBY) == []


def test_a_position_is_neither_stored_nor_logged_even_in_a_crash(api, church, caplog):
    for logger in ("django", "apps", "placemusic"):
        caplog.set_level(logging.INFO, logger)
    api.raise_request_exception = False
    address = "/api/v1/nearby/?lat=51.33977&lon=12.37377"
    renew("tracks")  # A subject's first reader would.
    with CaptureQueriesContext(connection) as queries:
        assert api.get(address).status_code == 200
    assert queries
    assert not any(re.search(r"\b(INSERT|UPDATE|DELETE)\b", query["sql"]) for query in queries)
    assert api.get(f"{address}&limit=0").status_code == 400
    assert api.get(address, headers={"Authorization": ""}).status_code == 401
    assert api.get(address, headers={"Host": "elsewhere.example"}).status_code == 400

    def fail(execute, sql, *rest):
        return execute(sql.replace("core_revision", "no_such_table"), *rest)

    with connection.execute_wrapper(fail):
        assert refusal(api.get(address)) == (500, "error")
    assert all(map(ContextFilter().filter, caplog.records))  # As the site's handler does.
    logged = caplog.text + str([vars(record) for record in caplog.records])
    assert "no_such_table" in logged
    assert "33977" not in logged
    assert "37377" not in logged


def test_feedback_replaces_the_listeners_last_answer(api, church):
    about = {"place_id": church.pk, "track_id": id_of("Air")}
    for listener, suits in [("a", True), ("b", True), ("a", False)]:
        reply = post(api, "feedback/", **about, suits=suits, listener=listener)
        assert (reply.status_code, reply.json()) == (201, about | {"suits": suits})
    feedback = Feedback.objects.get()
    assert (feedback.suits, feedback.does_not_suit, feedback.callers) == (1, 1, 1)


def test_feedback_needs_a_published_place_a_track_and_an_answer(api, church):
    good = {"place_id": church.pk, "track_id": id_of("Air"), "suits": True}
    draft = make_place(is_published=False)
    for field, value in [("place_id", draft.pk), ("track_id", 2**40), ("suits", None)]:
        assert refusal(post(api, "feedback/", **good | {field: value})) == (400, "invalid", field)
    assert not Feedback.objects.exists()


def test_one_listener_is_stopped_and_the_others_go_on(api, church):
    answer = {"place_id": church.pk, "track_id": id_of("Air"), "suits": True}
    replies = (post(api, "feedback/", **answer) for _ in range(2 * OF_A_LISTENER + 1))
    assert refusal(next(r for r in replies if r.status_code != 201)) == (429, "throttled")
    assert post(api, "feedback/", **answer, listener="another").status_code == 201
