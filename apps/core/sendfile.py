"""Sending stored files. A view decides who may have one; the ASGI layer sends it, with Range.

A player keeps its connection open for as long as it plays, which must not hold a view's thread.
"""

import logging
from typing import Any
from urllib.parse import quote, unquote

from django.core.files import File
from django.http import Http404, HttpResponse
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from apps.core.storage import media
from apps.core.storage.base import StorageError
from apps.core.storage.folder import FolderStorage

logger = logging.getLogger(__name__)

HEADER = "X-Sendfile"
SAFETY = {
    # A cache must ask every time, because rights can be withdrawn.
    "Cache-Control": "private, no-cache",
    # Whatever an upload holds, it runs no script. Opened in a tab, it still plays or shows.
    "Content-Security-Policy": (
        "sandbox allow-same-origin; default-src 'none'; img-src 'self'; media-src 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
}


def sendfile(file: "File[Any]", content_type: str) -> HttpResponse:
    if not file.name or (isinstance(media, FolderStorage) and not media.exists(file.name)):
        raise Http404
    return HttpResponse(content_type=content_type, headers={HEADER: quote(file.name), **SAFETY})


class SendfileMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        file_headers: MutableHeaders | None = None

        async def intercept(message: Message) -> None:
            nonlocal file_headers
            if message["type"] == "http.response.start":
                headers = MutableHeaders(raw=list(message["headers"]))
                if HEADER in headers:
                    file_headers = headers
            if file_headers is None:
                await send(message)

        await self.app(scope, receive, intercept)
        if file_headers is not None:
            response = await _file_response(Request(scope), file_headers)
            await response(scope, receive, send)


async def _file_response(request: Request, headers: MutableHeaders) -> Response:
    name = unquote(headers[HEADER])
    del headers[HEADER], headers["Content-Length"]
    if isinstance(media, FolderStorage):
        return FileResponse(media.path(name), headers=headers)

    from apps.core.storage import bucket, proxy

    assert isinstance(media, bucket.BucketStorage)
    try:
        return await proxy.response_for(request, media, name, headers)
    except StorageError as error:
        logger.error("%s", error)
        return Response(status_code=503, headers={"Retry-After": "5"})
