from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from apps.jobs.models import Job
from apps.recommendations.models import StaleMark
from placemusic.monitoring import traffic
from tests.factories import make_place

pytestmark = pytest.mark.django_db

REQUESTS = "placemusic_request_duration_seconds_count"


def test_the_site_is_not_ready_without_its_database_and_does_not_say_why(client):
    def fail(*query):
        raise OperationalError("no route to db.internal")

    assert client.get("/healthz", headers={"Host": "10.1.2.3:8000"}).text == "ok"
    with connection.execute_wrapper(fail):
        response = client.get("/healthz")
    assert (response.status_code, response.text) == (503, "not ready")


def test_the_site_is_ready_only_while_its_redis_answers(client, settings, redis_server):
    shared = {"BACKEND": "placemusic.cache.SharedCache", "LOCATION": redis_server.url}
    settings.CACHES = {"default": shared}
    redis_server.stop()
    assert client.get("/healthz").status_code == 503
    redis_server.start()
    assert client.get("/healthz").status_code == 200


def test_metrics_are_off_without_a_key(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.parametrize("sent", ["", "Bearer", "Bearer wrong", "Bearer schlüssel", "Basic key"])
def test_metrics_need_their_key(admin_client, settings, sent):
    settings.METRICS_KEY = "key"
    assert admin_client.get("/metrics", headers={"Authorization": sent}).status_code == 401


@pytest.fixture
def scrape(client, settings, monkeypatch):
    settings.METRICS_KEY = "key"
    here = traffic.Traffic("here")
    monkeypatch.setattr(traffic, "counter", lambda: here)

    def values(name):
        text = client.get("/metrics", headers={"Authorization": "Bearer key"}).text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return {
            " ".join(value for _, value in sorted(sample.labels.items())): sample.value
            for sample in samples
            if sample.name == name
        }

    return values


def test_one_scrape_counts_the_requests_of_every_process_by_route(client, scrape):
    for path in ["/tracks/1/", "/tracks/2/?q=x", "/no/such/page/"]:
        client.get(path)
    client.generic("MADE-UP", "/no/such/page/")
    elsewhere = traffic.Traffic("elsewhere")
    elsewhere.count("play", "GET", 200, 0.01)
    elsewhere.share()
    assert scrape(REQUESTS) == {
        "GET here track 404": 2,
        "GET here unmatched 404": 1,
        "other here unmatched 404": 1,
        "GET elsewhere play 200": 1,
    }


def test_gauges_describe_the_site(scrape):
    church, _ = make_place("Church"), make_place("Bridge")
    Job.objects.all().delete()
    StaleMark.objects.all().delete()
    StaleMark.objects.bulk_create(StaleMark(place_id=church.pk) for _ in range(2))
    now, hour = timezone.now(), timedelta(hours=1)
    Job.objects.create(kind="due", queue="imports", due_at=now - hour)
    Job.objects.create(kind="not due", queue="ranking", due_at=now + hour)

    ages_s = scrape("placemusic_queue_age_seconds")
    assert (ages_s["imports"] // 3600, ages_s["ranking"]) == (1, 0)
    assert scrape("placemusic_jobs")["queued"] == 2
    assert scrape("placemusic_games")["running"] == 0
    assert scrape("placemusic_catalogue_items") == {"places": 2, "tracks": 0, "musicians": 0}
    assert scrape("placemusic_stale_places") == {"": 1}
    StaleMark.objects.create(place_id=None)
    assert scrape("placemusic_stale_places") == {"": 2}
