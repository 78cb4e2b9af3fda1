import asyncio
import io
from collections import deque

import pytest

from placemusic.protection import bodies

pytestmark = pytest.mark.django_db


class Unread(io.BytesIO):
    def read(self, size=-1):
        pytest.fail("The body was read.")

    readline = read


def send(client, path, megabytes):
    client.cookies["csrftoken"] = "t" * 32
    client.handler.enforce_csrf_checks = True
    body = {"wsgi.input": Unread(), "CONTENT_LENGTH": str(megabytes * 2**20)}
    return client.post(path, **body)


@pytest.mark.parametrize("path", ["/admin/login/", "/admin/catalog/track/add/", "/tag/"])
def test_a_strangers_large_body_is_refused_unread(client, path):
    assert send(client, path, 3).status_code == 413


def test_the_api_reads_no_body_without_a_key(client):
    assert send(client, "/api/v1/tracks/", 3).status_code == 401


def test_an_upload_past_the_limit_is_refused_unread(admin_client, settings):
    settings.MAX_UPLOAD_BYTES = 10 * 2**20
    refusal = send(admin_client, "/admin/catalog/track/add/", 11)
    assert (refusal.status_code, refusal.text) == (413, "An upload may be at most 10.0\xa0MB.")
    assert send(admin_client, "/api/v1/tracks/", 11).json()["code"] == "too_large"


@pytest.mark.parametrize("path", ["/tracks/?q=a%00", "/admin/catalog/tag%00/"])
def test_a_nul_in_an_address_is_refused(admin_client, path):
    assert admin_client.get(path).status_code == 400


def deliver(*messages):
    """Send a four-byte body in these parts. Return what the application and the caller get."""
    waiting, passed_on, replies = deque(messages), [], []

    async def receive():
        return waiting.popleft() if waiting else await asyncio.Future()

    async def application(scope, receive, send):
        passed_on.append(await receive())

    async def reply(message):
        replies.append(message)

    scope = {"type": "http", "headers": [(b"content-length", b"4")]}
    asyncio.run(bodies.AwaitSmallBodies(application)(scope, receive, reply))
    return [message["body"] for message in passed_on], [r["status"] for r in replies[:1]]


def test_a_small_body_reaches_its_view_whole_or_not_at_all(monkeypatch):
    half = {"type": "http.request", "body": b"ab", "more_body": True}
    assert deliver(half, half) == ([b"abab"], [])
    assert deliver(half, {"type": "http.disconnect"}) == ([], [])
    monkeypatch.setattr(bodies, "SMALL_BODY_WITHIN_S", 0)
    assert deliver(half) == ([], [408])
