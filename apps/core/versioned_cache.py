"""What a process keeps of the database, for as long as that has not changed.

A subject is a name for some of the data, such as "places". Whoever changes that data renews the
subject in the same transaction, and whatever was kept for its earlier version is read again.
"""

import hashlib
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial, wraps
from typing import TYPE_CHECKING, Generic, ParamSpec, TypeVar
from uuid import uuid4

from django.db import DatabaseError, transaction

from apps.core.models import ArrayFile, Revision
from apps.core.outages import disk_is_full
from apps.core.storage import media
from apps.core.storage.base import StorageError
from apps.core.storage.scratch import scratch_folder

if TYPE_CHECKING:
    from uuid import UUID

    from apps.core.arrays import Arrays

P = ParamSpec("P")
T = TypeVar("T")

logger = logging.getLogger(__name__)

# Only a web process may answer from arrays that a job is about to replace.
may_lag = threading.Event()

_TOKENS = Revision.objects.values_list("subject", "pk")
_reading: ContextVar[Iterable[tuple[str, "UUID"]] | None] = ContextVar("reading", default=None)


def renew(*subjects: str) -> None:
    """Give the subjects a new version, which others see when the caller's transaction commits.

    It adds a row and deletes the earlier ones that nobody else is deleting. Updating one row
    instead would make every edit wait for a long import.
    """
    with transaction.atomic(savepoint=False):
        earlier = Revision.objects.select_for_update(skip_locked=True).filter(subject__in=subjects)
        Revision.objects.filter(pk__in=earlier.values("pk")).delete()
        Revision.objects.bulk_create(Revision(subject=subject) for subject in subjects)
    if _reading.get() is not None:
        _reading.set(_TOKENS.all())  # A request sees its own changes.


def version(*subjects: str) -> str:
    """Return a text that changes when one of the subjects is renewed, and never comes back."""
    rows = _reading.get() or _TOKENS.filter(subject__in=subjects)
    if new := set(subjects).difference(subject for subject, _ in rows):
        try:
            renew(*new)  # Or two databases that never renewed it would have the same version.
        except DatabaseError as error:
            if not disk_is_full(error):
                raise
            return uuid4().hex  # The reader is answered, though nothing is kept for the next.
        rows = _TOKENS.filter(subject__in=subjects)
    tokens = b"".join(sorted(pk.bytes for subject, pk in rows if subject in subjects))
    return hashlib.blake2b(tokens, digest_size=16).hexdigest()


@contextmanager
def one_reading() -> Iterator[None]:
    """Read every version in one query, when the first is needed, and keep to them."""
    begun = _reading.get()
    token = _reading.set(_TOKENS.all() if begun is None else begun)
    try:
        yield
    finally:
        _reading.reset(token)


def versioned(*subjects: str, maxsize: int = 1) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, but results are forgotten when one of the subjects is renewed."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        lock = threading.RLock()  # Requests that arrive together wait for one reading.

        @lru_cache(maxsize=1)
        def cached_for(version: str) -> Callable[..., T]:
            return lru_cache(maxsize)(function)

        @wraps(function)
        def read(*args: P.args, **kwargs: P.kwargs) -> T:
            current = version(*subjects)
            with lock:
                return cached_for(current)(*args, **kwargs)

        return read

    return decorate


@dataclass(frozen=True)
class _Held(Generic[T]):
    version: str
    value: T


@dataclass(eq=False)
class SharedArrays(Generic[T]):
    """Arrays that a job stores once, and that every process on every machine then maps.

    While they are few, nothing is stored: each process builds them again after a change.
    """

    name: str
    subjects: Sequence[str]
    build: Callable[[], "Arrays"]  # From the database.
    load: Callable[["Arrays"], T]  # It is quick, and writes to no array.
    is_large: Callable[[], bool]  # Would building them hold up a request?
    layout: int = 1  # Raise it when `build` comes to give other arrays.

    def __post_init__(self) -> None:
        self._held: _Held[T] | None = None
        self._lock = threading.Lock()

    def get(self) -> T:
        """Return the current value, or in a web process the last that a job stored."""
        current = version(*self.subjects)
        if (held := self._held) and held.version == current:
            return held.value
        stored = self._stored()
        if held and may_lag.is_set():
            if stored.version == held.version if stored else self.is_large():
                return held.value
            if stored and self._lock.locked():  # Another request is fetching it from the bucket.
                return held.value
        with self._lock:
            self._held = self._read(current, stored)
            return self._held.value

    def published(self) -> "Arrays | None":
        """Return the stored arrays of whatever version, for a job that can patch them."""
        stored = self._stored()
        return _mapped(stored) if stored else None

    def publish(self) -> None:
        """Store the current arrays, unless they are stored or few. One job at a time calls this."""
        if not self.is_large():
            self._record(None)
            return
        current, stored = version(*self.subjects), self._stored()
        if not (stored and stored.version == current and _mapped(stored)):
            self._record(ArrayFile(self.name, self.layout, current, self._write(self.build())))

    def replace(self, arrays: "Arrays | None" = None) -> None:
        """Store these arrays, or fresh ones, and only then renew the subjects, which are the job's
        own. So no process ever finds the file outdated, and builds another meanwhile.
        """
        file = self._write(arrays or self.build()) if arrays or self.is_large() else None
        with transaction.atomic():
            renew(*self.subjects)
            current = version(*self.subjects)
            self._record(ArrayFile(self.name, self.layout, current, file) if file else None)

    def _write(self, arrays: "Arrays") -> str:
        from apps.core.arrays import write_arrays  # Here, to keep numpy out of start-up.

        with scratch_folder() as folder:
            with (draft := folder / "arrays").open("wb") as file:
                write_arrays(file, arrays)
            return media.save_draft(f"arrays/{self.name}/{uuid4().hex}.npy", draft)

    def _stored(self) -> ArrayFile | None:
        return ArrayFile.objects.filter(name=self.name, layout=self.layout).first()

    def _read(self, current: str, stored: ArrayFile | None) -> _Held[T]:
        if stored and stored.version != current and not may_lag.is_set():
            stored = None
        if self._held and self._held.version in {current, stored and stored.version}:
            return self._held  # Another thread has just read it.
        if stored:
            if arrays := _mapped(stored):
                return _Held(stored.version, self.load(arrays))
            if (newer := self._stored()) and newer.file != stored.file:
                return self._read(current, newer)
        return _Held(current, self.load(self.build()))

    @transaction.atomic
    def _record(self, new: ArrayFile | None) -> None:
        """A process that has mapped the earlier file can go on reading it after it is deleted."""
        earlier = ArrayFile.objects.filter(name=self.name)
        for name in earlier.exclude(file=new.file if new else "").values_list("file", flat=True):
            transaction.on_commit(partial(media.delete, name))
        if new:
            new.save()
        else:
            earlier.delete()


def _mapped(stored: ArrayFile) -> "Arrays | None":
    from apps.core.arrays import map_arrays

    try:
        return map_arrays(media.lasting_path(str(stored.file)))
    except (OSError, ValueError, StorageError) as error:
        logger.warning("%s cannot be read: %s", stored.file, error)
        return None
