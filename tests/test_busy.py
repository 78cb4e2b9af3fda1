"""What the others get while one transaction holds the catalogue."""

import asyncio
import threading
import time
from contextlib import contextmanager
from functools import partial

import httpx
import pytest
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction

from apps.catalog.models import Place
from apps.core.transactions import locked
from apps.curation.history.recorder import COMMAND_LINE, recording
from apps.curation.models import Reason
from apps.plays.models import DailyCount
from placemusic import lanes
from tests.api.clients import client_with_key
from tests.databases import at_once, elsewhere
from tests.factories import make_place, make_track, tag_ids

pytestmark = pytest.mark.django_db


@pytest.fixture
def church():
    return make_place(tags="Calm")


@contextmanager
def editing(place):
    with recording(Place, [place.pk], COMMAND_LINE, Reason.FORM):
        place.year = 1200
        place.save()
        yield


def is_busy(response):
    return response.status_code == 503 and int(response.headers["Retry-After"]) > 0


def test_an_editor_that_cannot_get_in_is_told_to_try_again(admin_client, church):
    api = client_with_key("--scopes", "write")
    admin_client.raise_request_exception = api.raise_request_exception = False
    patch = partial(api.patch, f"/api/v1/places/{church.pk}/", {"year": 1}, "application/json")
    add = partial(admin_client.post, "/admin/catalog/genre/add/", {"name": "Fado"})
    with editing(church):
        reply, page = elsewhere(patch), elsewhere(add)
    assert (is_busy(reply), reply.json()["code"]) == (True, "busy")
    assert (is_busy(page), "<h1>" in page.text) == (True, True)
    assert (patch().status_code, add().status_code) == (200, 302)


def test_visitors_and_logins_wait_only_on_sqlite(client, admin_user, church):
    client.raise_request_exception, calm = False, tag_ids("Calm")
    answer = {"item": church.pk, "offered": calm, "chosen": calm, "action": "save"}
    requests = [
        ("/tag/places/", answer),
        (f"/places/{church.pk}/feedback/", {"track": make_track().pk, "suits": "yes"}),
        ("/admin/login/", {"username": "admin", "password": "password"}),
    ]
    with editing(church):
        responses = [elsewhere(partial(client.post, *request)) for request in requests]
    expected = 503 if connection.vendor == "sqlite" else 302
    assert [response.status_code for response in responses] == [expected] * 3


def test_waiting_writers_take_no_thread_from_readers(monkeypatch, church):
    monkeypatch.setattr(lanes, "WAIT_FOR_THREAD_S", 0.1)
    monkeypatch.setattr(lanes, "WAIT_FOR_LOCK_S", 60)
    key = client_with_key("--scopes", "write").defaults["HTTP_AUTHORIZATION"]
    transport = httpx.ASGITransport(lanes.Lanes(get_wsgi_application()))
    http = httpx.AsyncClient(transport=transport, base_url="http://localhost")
    http.headers["Authorization"], url = key, f"/api/v1/places/{church.pk}/"

    async def crowd():
        writers = [asyncio.create_task(http.patch(url, json={"year": n})) for n in range(20)]
        finishing = asyncio.as_completed(writers)
        turned_away = [await next(finishing) for _ in writers[lanes.WRITER_THREADS :]]
        assert all(is_busy(reply) and reply.json()["code"] == "busy" for reply in turned_away)
        assert (await http.get(url)).json()["year"] is None
        return [*finishing]

    with asyncio.Runner() as runner:
        with editing(church):
            waiting = runner.run(crowd())
        assert [runner.run(reply).status_code for reply in waiting] == [200] * lanes.WRITER_THREADS


def test_waiting_counts_hold_up_no_page_and_are_counted_once_when_sent_again(monkeypatch, church):
    monkeypatch.setattr(lanes, "WAIT_FOR_THREAD_S", 0.1)
    monkeypatch.setattr(lanes, "WAIT_FOR_LOCK_S", 60)
    transport = httpx.ASGITransport(lanes.Lanes(get_wsgi_application()))
    http = httpx.AsyncClient(transport=transport, base_url="http://localhost")
    scans = [[{"id": f"{n:032}", "ageS": 0, "placeId": church.pk}] for n in range(8)]
    pages = [church.get_absolute_url(), "/play/"]

    async def statuses(requests):
        return {reply.status_code for reply in await asyncio.gather(*requests)}

    async def crowd():
        sent = [asyncio.create_task(http.post("/counts/", json=scan)) for scan in scans]
        finishing = asyncio.as_completed(sent)
        assert all([is_busy(await next(finishing)) for _ in sent[1:]])
        assert await statuses(map(http.get, pages)) == {200}
        return next(finishing)

    with asyncio.Runner() as runner:
        assert runner.run(statuses(map(http.get, pages))) == {200}
        with locked("counts"):
            waiting = runner.run(crowd())
        assert runner.run(waiting).status_code == 204
        assert {runner.run(http.post("/counts/", json=scan)).status_code for scan in scans} == {204}
    assert DailyCount.objects.get().scans == len(scans)


def test_a_writer_gets_in_between_the_batches_of_a_job(church):
    roles, has_begun, order = iter(["job", "curator"]), threading.Event(), []

    def write():
        if next(roles) == "curator":
            has_begun.wait()
            make_place("Mill")
            order.append("curator")
            return
        while "curator" not in order and len(order) < 50:
            with transaction.atomic():
                church.save()
                has_begun.set()
                time.sleep(0.05)
                order.append("batch")

    at_once(write, threads=2)
    assert order.index("curator") < 25
