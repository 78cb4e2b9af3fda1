"""Telling the faults of the machine from those of the code."""

import errno
import sqlite3
from contextvars import ContextVar

from django.db import OperationalError, connection

DISK_IS_FULL = "The server’s disk is full, so this could not be saved. Make room, and try again."
NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
# The second is for the file that the first connection makes.
SQLITE_FULL = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE}
POSTGRESQL_FULL = "53100"
POSTGRESQL_GONE = ("08", "57P")
# A lock that was not free in time, a deadlock, and a row that another writer has just deleted.
POSTGRESQL_CONTENDED = {"55P03", "40P01", "23503"}
SQLITE_CONTENDED = ("SQLITE_BUSY", "SQLITE_CONSTRAINT_FOREIGNKEY")

# How long a connection that is opened in this context waits for a lock. Jobs set none.
patience_s: ContextVar[float | None] = ContextVar("patience_s", default=None)


def disk_is_full(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in NO_ROOM
        or getattr(error, "sqlite_errorcode", None) in SQLITE_FULL
        or getattr(error, "sqlstate", None) == POSTGRESQL_FULL
        or disk_is_full(error.__cause__ or error.__context__)  # Clearing up often fails too.
    )


def database_is_lost(error: BaseException | None) -> bool:
    """Did its server go away, as when it restarts, or turn the connection down?"""
    if not isinstance(error, OperationalError) or connection.vendor == "sqlite":
        return False
    state = getattr(error.__cause__, "sqlstate", None)  # None if no server was there to give one.
    return state is None or state.startswith(POSTGRESQL_GONE)


def is_contention(error: BaseException | None) -> bool:
    """Did a write fail only because of another one, so that it may well succeed if tried again?"""
    return error is not None and (
        getattr(error, "sqlite_errorname", "").startswith(SQLITE_CONTENDED)
        or getattr(error, "sqlstate", None) in POSTGRESQL_CONTENDED
        or is_contention(error.__cause__)
    )
