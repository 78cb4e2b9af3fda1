"""Keeping this process's index as fresh as the database, without making visitors wait."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager

from django.db import connection

from apps.catalog.models import Track
from apps.search.index import Index
from apps.search.models import IndexRevision

# A larger catalogue takes too long to read: the old index serves until the new one is ready.
TRACKS_READ_AT_ONCE = 5000


class IndexKeeper:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._builder = ThreadPoolExecutor(1, "index")
        self._index: Index | None = None
        self._next: Future[Index] | None = None

    @contextmanager
    def borrow(self) -> Iterator[Index]:
        """Lend the index to one thread at a time, because new words change it in place."""
        with self._lock:
            revision = IndexRevision.current()
            index = self._index = self._best_index(revision)
            index.catch_up(revision)
            yield index

    def _best_index(self, revision: IndexRevision) -> Index:
        if self._next and self._next.done():
            built, self._next = self._next, None
            self._index = built.result()
        if self._index and (self._index.token == revision.token or self._next):
            return self._index
        if self._index is None or Track.objects.count() <= TRACKS_READ_AT_ONCE:
            return Index(revision)
        self._next = self._builder.submit(_build, revision)
        return self._index


def _build(revision: IndexRevision) -> Index:
    with closing(connection):
        return Index(revision)


keeper = IndexKeeper()
