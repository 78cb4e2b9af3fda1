"""Django's WSGI application inside the ASGI server.

a2wsgi's own middleware crosses between thread and event loop for the headers, the body and its
end, which costs a quick view a fifth of its time. Here a whole response crosses once.
"""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import lru_cache
from typing import Any

from a2wsgi.wsgi import Body, build_environ
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from starlette.types import Message

THREADS = 10
# SQLite hands Python's lock to another thread at every row, so views that run side by side cost
# half as much again. Each runs alone for this long, and the quick ones are done by then.
HEAD_START_S = 0.01


class ThreadedViews:
    def __init__(self, views: WSGIHandler) -> None:
        self.views = views
        self.threads = ThreadPoolExecutor(THREADS, "views")
        self.starting = lru_cache(1)(lambda loop: asyncio.Lock())  # A lock serves one loop.
        self.head_start_s = HEAD_START_S if connection.vendor == "sqlite" else 0

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        loop = asyncio.get_running_loop()

        def send_now(message: Message) -> None:
            asyncio.run_coroutine_threadsafe(send(message), loop).result()

        environ, run = build_environ(scope, Body(loop, receive)), contextvars.copy_context().run
        async with self.starting(loop):
            answer = loop.run_in_executor(self.threads, run, self.answer, environ, send_now)
            await asyncio.wait([answer], timeout=self.head_start_s)
        for message in await answer:
            await send(message)

    def answer(self, environ: Any, send_now: Callable[[Message], None]) -> list[Message]:
        """Return the messages that are still to be sent. A stream is sent as it is read."""
        start: Message = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            start["status"] = int(status[:3])
            start["headers"] = [
                (name.lower().encode("latin-1"), value.strip().encode("latin-1"))
                for name, value in headers
            ]

        with closing(self.views(environ, start_response)) as response:  # type: ignore[arg-type]
            if not response.streaming:
                return [start, {"type": "http.response.body", "body": b"".join(response)}]
            send_now(start)
            for chunk in response:
                send_now({"type": "http.response.body", "body": chunk, "more_body": True})
        return [{"type": "http.response.body", "body": b""}]
