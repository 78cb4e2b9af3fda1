"""Reading again in the background what takes seconds to read, so that no request waits."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing
from typing import Generic, TypeVar

from django.db import connection

T = TypeVar("T")

logger = logging.getLogger(__name__)

LOOK_EVERY_S = 2

# Only a web process may answer from what is a few seconds old. Jobs and commands never do.
may_lag = threading.Event()


class Follower(Generic[T]):
    """Once started, `latest` is what `read` last gave. `read` is quick if nothing has changed."""

    def __init__(self, read: Callable[[], T]) -> None:
        self.latest: T | None = None
        self._read = read
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="follower", daemon=True)

    def start(self, first: T) -> None:
        with self._lock:
            if self.latest is None:
                self.latest = first
                self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _follow(self) -> None:
        while not self._stopped.wait(LOOK_EVERY_S):
            try:
                with closing(connection):
                    self.latest = self._read()
            except Exception:  # If the database is away now, it may be back at the next look.
                logger.exception("The catalogue could not be read again.")
