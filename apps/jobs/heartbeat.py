"""A running job's hold on its row: it shows that it lives, and stops if it was given up on."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error, connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from apps.core.exceptions import Cancelled
from apps.jobs.models import Job
from apps.jobs.progress import Progress

HEARTBEAT_S = 0.5
IN_DOUBT_AFTER_S = 10  # Well before a silent job is given to another worker.


@contextmanager
def heartbeat(ours: QuerySet[Job], progress: Progress) -> Iterator[None]:
    """`ours` is the job's row, for as long as this run has it."""
    finished = threading.Event()
    sure_at = time.time()

    def beat() -> None:
        nonlocal sure_at
        while not finished.wait(HEARTBEAT_S):
            asked_at = time.time()
            try:
                if ours.update(heartbeat_at=Now(), **report(progress)):
                    sure_at = asked_at
                progress.is_cancelled = not ours.filter(is_cancelled=False).exists()
            except Error:  # A long write has the database, or it is restarting.
                connection.close_if_unusable_or_obsolete()
        connection.close()

    def write_only_if_ours(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        """A process that was frozen or cut off must not overwrite its successor's work."""
        nonlocal sure_at
        in_doubt = time.time() > sure_at + IN_DOUBT_AFTER_S
        if in_doubt and sql.lstrip().startswith(("INSERT", "UPDATE", "DELETE")):
            if not ours.exists():
                raise Cancelled
            sure_at = time.time()
        return execute(sql, *arguments)

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        with connection.execute_wrapper(write_only_if_ours):
            yield
    finally:
        finished.set()
        thread.join()


def report(progress: Progress) -> dict[str, Any]:
    return {
        "stage": storable(progress.stage[:200]),
        "done": progress.done,
        "total": progress.total,
        "counts": dict(progress.counts),
        "notes": [*map(storable, progress.notes)],
        "errors": [*map(storable, progress.errors)],
        "links": [*progress.links],
    }


def storable(text: str) -> str:
    """A message may quote a file name that is not valid Unicode."""
    return text.encode(errors="replace").decode()
