"""Sending stored files. A view decides who may have one; the ASGI layer sends it, with Range.

A player keeps its connection open for as long as it plays, which must not hold a view's thread.
"""

from pathlib import Path
from urllib.parse import quote, unquote

from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpResponse
from starlette.datastructures import MutableHeaders
from starlette.responses import FileResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADER = "X-Sendfile"


def sendfile(file: FieldFile, content_type: str) -> HttpResponse:
    if not Path(file.path).is_file():
        raise Http404
    return HttpResponse(
        content_type=content_type,
        # A cache must ask every time, because rights can be withdrawn.
        headers={HEADER: quote(file.path), "Cache-Control": "private, no-cache"},
    )


class SendfileMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        file_response: FileResponse | None = None

        async def intercept(message: Message) -> None:
            nonlocal file_response
            if message["type"] == "http.response.start":
                headers = MutableHeaders(raw=list(message["headers"]))
                if path := headers.get(HEADER):
                    del headers[HEADER], headers["Content-Length"]
                    file_response = FileResponse(unquote(path), headers=headers)
            if file_response is None:
                await send(message)

        await self.app(scope, receive, intercept)
        if file_response is not None:
            await file_response(scope, receive, send)
