"""The services' rules, and replies that cannot be trusted."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.jobs.models import Job
from apps.jobs.runner import run_queued
from apps.sources import client, jobs
from apps.sources.models import Fetch, Pause
from tests.sources.conftest import fetch, run, work_on
from tests.sources.stand_in import Reply, json_reply, serving

pytestmark = pytest.mark.django_db


def refusing(status=429, **headers):
    return lambda request, reply: Reply(status=status, headers=headers)


def as_usual(request, reply):
    return reply


def test_every_request_names_the_operator(services, palace):
    run("search", name="Old")
    fetch(palace)
    agents = {request.headers["User-Agent"] for request in services.requests}
    assert [agent.split(" httpx")[0] for agent in agents] == [
        "placemusic/0.3 (curator@example.org)"
    ]


def test_nothing_is_sent_without_a_contact(services, settings):
    settings.CONTACT = ""
    assert "PLACEMUSIC_CONTACT" in run("search", name="Old").failure
    assert services.requests == []


def test_no_fetch_starts_while_another_runs(services, palace):
    Job.objects.filter(pk=jobs.job_of(jobs.ask("recordings", palace)).pk).update(status="running")
    assert run("search", name="Old").status == "queued"
    assert services.requests == []


@pytest.mark.parametrize(
    ("status", "headers", "wait_s"),
    [
        (429, {"Retry-After": "900"}, 900),
        (503, {"Retry-After": "900"}, 900),
        (503, {}, client.USUAL_PAUSE_S),
        (
            429,
            {
                "Retry-After": "Mon, 01 Jan 2001 02:00:00 GMT",
                "Date": "Mon, 01 Jan 2001 00:00:00 GMT",
            },
            7200,
        ),
        (429, {"Retry-After": "soon"}, client.USUAL_PAUSE_S),
        (429, {"Retry-After": "9" * 30}, client.LONGEST_PAUSE_S),
    ],
)
def test_retry_after_postpones_the_fetch_and_frees_the_worker(services, status, headers, wait_s):
    services.tamper = refusing(status, **headers)
    fetch = jobs.ask("search", name="Old")
    first = work_on(fetch)
    until, wait = Pause.objects.get().until, timedelta(seconds=wait_s)
    assert first.started_at + wait <= until <= first.finished_at + wait
    later = jobs.job_of(fetch)
    assert (first.summary, later.status) == ("1 postponed", "queued")
    assert later.due_at >= until


def test_a_pause_binds_other_jobs_but_not_other_services(services, palace):
    services.tamper = refusing(**{"Retry-After": "900"})
    run("search", name="Old")
    services.tamper = as_usual
    assert fetch(palace).summary == "1 postponed"
    assert len(services.requests) == 1
    fetch(palace, "DBpedia")
    assert services.requests[-1].path == "/dbpedia/sparql"


def test_after_a_pause_the_fetch_goes_on_from_where_it_was(services, palace):
    services.tamper = lambda request, reply: (
        Reply(status=429) if len(services.requests) == 5 else reply
    )
    fetch = jobs.ask("neighbourhood", palace, service="Wikidata")
    work_on(fetch)
    Pause.objects.update(until=timezone.now())
    assert work_on(fetch).counts["musicians"] == 3
    queries = [request.parameters["query"] for request in services.requests]
    assert len(queries) == len(set(queries)) + 1
    assert fetch.replies == {}


def test_a_fetch_gives_up_on_a_service_that_never_relents(services):
    services.tamper = refusing()
    fetch = jobs.ask("search", name="Old")
    Fetch.objects.update(postponements=jobs.MAX_POSTPONEMENTS)
    assert "try again later" in work_on(fetch).failure
    assert jobs.job_of(fetch).is_finished


def test_a_lagging_wikidata_is_still_read(services, vienna, recorded):
    lagging = json_reply(recorded("error-maxlag-full"))
    services.tamper = lambda request, reply: lagging if "maxlag" in request.parameters else reply
    fetch = jobs.ask("place", item_id="Q10", service="Wikidata")
    work_on(fetch)
    assert fetch.place.name == "Old Palace"


def test_a_busy_search_on_commons_is_a_pause(services, palace):
    fetch(palace)
    busy = json_reply({"error": {"code": "cirrussearch-too-busy-error"}})
    services.tamper = lambda request, reply: busy
    assert run("recordings", palace).summary == "1 postponed"
    assert Pause.end_for("Wikimedia Commons")


def test_a_redirect_is_followed_on_the_same_host(services, settings, palace):
    settings.WIKIDATA_SPARQL_URL = f"{services.url}/old"
    moved = Reply(status=301, headers={"Location": "/wikidata/sparql"})
    services.tamper = lambda request, reply: moved if request.path == "/old" else reply
    assert fetch(palace).counts["musicians"] == 3


def test_a_redirect_to_another_host_is_refused(services):
    with serving() as other:
        services.tamper = refusing(302, Location=f"{other.url}/wikidata/api")
        assert "not a configured host" in run("search", name="Old").failure
    assert other.requests == []


def test_redirects_in_a_circle_end(services):
    services.tamper = refusing(302, Location="/wikidata/api")
    assert "redirected more than" in run("search", name="Old").failure


def test_a_reply_is_limited_in_size(services, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 1000)
    services.tamper = lambda request, reply: json_reply({"search": [], "more": "x" * 2000})
    assert "more than the limit" in run("search", name="Old").failure


def test_asking_twice_starts_one_fetch(palace):
    assert jobs.ask("recordings", palace) == jobs.ask("recordings", palace)


def test_a_fetch_for_a_deleted_place_sends_nothing(services, palace):
    job = jobs.job_of(jobs.ask("neighbourhood", palace, service="Wikidata"))
    palace.delete()
    run_queued(job.pk)
    job.refresh_from_db()
    assert (job.status, services.requests) == ("failed", [])
