"""Running database work beside the event loop, so that no slow query holds up a guess."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import connection

P = ParamSpec("P")
T = TypeVar("T")


def _commit_without_waiting_for_disk() -> None:
    """Such a commit survives the end of the process. The next ordinary one takes it to disk."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA synchronous=NORMAL")


# SQLite has one writer, and makes any other sleep and retry. A queue is quicker, and fair.
_writers = 1 if connection.vendor == "sqlite" else 4
_moves = ThreadPoolExecutor(_writers, "game-moves", _commit_without_waiting_for_disk)
_lookups = ThreadPoolExecutor(4, "game-lookups")


async def write(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a short transaction."""
    return await _run(_moves, lambda: function(*args, **kwargs))


async def look_up(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run anything else, which may go as far as cutting a clip."""
    return await _run(_lookups, lambda: function(*args, **kwargs))


async def _run(threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    def run() -> T:
        if connection.vendor != "sqlite":  # As before a request: its server may have restarted.
            connection.close_if_unusable_or_obsolete()
        return work()

    return await asyncio.get_running_loop().run_in_executor(threads, run)
