"""Separate threads for readers and for each kind of writer, so that none takes another's.

A writer that finds its lane's threads taken waits on the event loop, which costs nothing. If it
gets no thread in time, or then no lock, it is answered with 503: see outages.py.
"""

import asyncio
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from apps.core.outages import patience_s
from placemusic.outages import is_turned_away

READER_THREADS, WRITER_THREADS = 10, 4
WAIT_FOR_LOCK_S = 5
WAIT_FOR_THREAD_S = 10

SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}
READ_BY_POST = ("/api/v1/walks/playlist/", "/map/markers/", "/map/near/")
WRITTEN_BY_GET = ("/study/", "/play/")  # They deal a step, or make a player.
# On PostgreSQL these may wait for the catalogue's lock, and no other request does.
EDITED = ("/admin/", "/api/v1/places/", "/api/v1/tracks/", "/api/v1/walks/")
# Nobody waits for these, and they are sent again if they fail. So they may not hold up the others.
COUNTS = ("/counts/", "/api/v1/plays/")
LOGINS = ("/admin/login/", "/admin/logout/")


class Lanes:
    """Django's own ASGI handler would start a thread and a connection for every request."""

    def __init__(self, views: WSGIHandler) -> None:
        app: Any = views
        self.readers = WSGIMiddleware(app, READER_THREADS)
        # An upload holds its thread for as long as it takes to arrive, so its queue has no limit.
        self.uploads = WSGIMiddleware(app, WRITER_THREADS)
        self.editors, self.visitors = Lane(app, self.readers), Lane(app, self.readers)
        self.counts = Lane(app, self.readers, threads=1)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        token = patience_s.set(WAIT_FOR_LOCK_S)
        try:
            await self.lane_of(scope)(scope, receive, send)
        finally:
            patience_s.reset(token)

    def lane_of(self, scope: Any) -> "WSGIMiddleware | Lane":
        path = scope["path"]
        if scope["method"] in SAFE_METHODS:
            return self.visitors if path.startswith(WRITTEN_BY_GET) else self.readers
        length = int(dict(scope["headers"]).get(b"content-length", 0))
        if length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return self.uploads
        if path in COUNTS:
            return self.counts
        if path in READ_BY_POST:
            return self.readers
        return self.editors if path.startswith(EDITED) and path not in LOGINS else self.visitors


class Lane:
    def __init__(self, views: Any, overflow: WSGIMiddleware, threads: int = WRITER_THREADS) -> None:
        self.threads, self.overflow = WSGIMiddleware(views, threads), overflow
        self.free = asyncio.Semaphore(threads)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            async with asyncio.timeout(WAIT_FOR_THREAD_S):
                await self.free.acquire()
        except TimeoutError:
            token = is_turned_away.set(True)
            try:
                return await self.overflow(scope, receive, send)  # No view runs for it.
            finally:
                is_turned_away.reset(token)
        try:
            await self.threads(scope, receive, send)
        finally:
            self.free.release()
