import asyncio

from django.core.handlers.wsgi import WSGIHandler
from django.http import StreamingHttpResponse
from django.urls import path

from placemusic.threaded import ThreadedViews


def echo(request):
    response = StreamingHttpResponse(iter(request.body.split()), status=201)
    response.set_cookie("a", "1")
    response.set_cookie("b", "2")
    return response


urlpatterns = [path("echo", echo)]


def test_a_body_is_read_in_parts_and_a_stream_is_sent_in_parts(settings, db):
    settings.ROOT_URLCONF, settings.MIDDLEWARE = __name__, []
    arriving, sent = [{"body": b"one t", "more_body": True}, {"body": b"wo"}], []
    scope = {"method": "POST", "path": "/echo", "query_string": b"", "http_version": "1.1"}
    scope["headers"] = [(b"content-length", b"7")]

    async def receive():
        return arriving.pop(0)

    async def send(message):
        sent.append(message)

    asyncio.run(ThreadedViews(WSGIHandler())(scope, receive, send))
    start, *parts = sent
    cookies = [value for name, value in start["headers"] if name == b"set-cookie"]
    assert (start["status"], cookies) == (201, [b"a=1; Path=/", b"b=2; Path=/"])
    assert [(part["body"], part.get("more_body", False)) for part in parts] == [
        (b"one", True),
        (b"two", True),
        (b"", False),
    ]
