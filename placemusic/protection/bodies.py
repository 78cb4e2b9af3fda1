"""What a request may send. Anyone may send a small body; only those who upload, a large one."""

import asyncio
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.defaultfilters import filesizeformat
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from apps.api import exceptions
from apps.api.middleware import is_for_api

SMALL_BODY_WITHIN_S = 120


class BodyLimitMiddleware:
    """Refuses by the declared length, since Django never reads past that."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if _length_of(request) <= settings.MAX_UPLOAD_BYTES:
            return self.get_response(request)
        refusal = f"An upload may be at most {filesizeformat(settings.MAX_UPLOAD_BYTES)}."
        if is_for_api(request):
            return exceptions.reply_to(exceptions.TooLarge(refusal))
        return _refuse(413, refusal)

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        """Runs before the CSRF check, which would spool any upload to find its token."""
        if is_for_api(request):  # It checks a key and its scope before it reads a body.
            return None
        small = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if _length_of(request) > small and not request.user.is_staff:
            return _refuse(413, f"Log in to send more than {filesizeformat(small)}.")
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path_info:
            return _refuse(400, "An address may not hold a NUL.")  # PostgreSQL would raise.
        return None


def _length_of(request: HttpRequest) -> int:
    return int(request.META.get("CONTENT_LENGTH") or 0)  # The web server has checked its form.


def _refuse(status: int, reason: str) -> HttpResponse:
    return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=status)


class AwaitSmallBodies:
    """Lets a small body arrive whole before its view takes one of the few threads.

    Otherwise a dozen callers who send slowly would stop the site, and a form that was cut short
    would be saved as it stood.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        length = int(dict(scope["headers"]).get(b"content-length", 0))
        if not 0 < length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return await self.app(scope, receive, send)
        body = bytearray()
        try:
            async with asyncio.timeout(SMALL_BODY_WITHIN_S):
                while len(body) < length:
                    if (message := await receive())["type"] == "http.disconnect":
                        return None
                    body += message.get("body", b"")
        except TimeoutError:
            late = PlainTextResponse("The request took too long.", 408, {"Connection": "close"})
            return await late(scope, receive, send)
        arrived: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return arrived.pop() if arrived else await receive()

        return await self.app(scope, replay, send)
