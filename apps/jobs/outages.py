"""Telling the faults of the machine from those of the code."""

import errno
import sqlite3

from django.db import Error, connection

DISK_IS_FULL = "The server’s disk is full, so this could not be saved. Make room, and try again."
NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
POSTGRESQL_FULL = "53100"


def disk_is_full(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in NO_ROOM
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == POSTGRESQL_FULL
        or disk_is_full(error.__cause__)
    )


def database_is_lost(error: BaseException | None) -> bool:
    """Did its server go away, as when it restarts? If so, the next query connects anew."""
    if not isinstance(error, Error) or connection.vendor == "sqlite":
        return False
    connection.close_if_unusable_or_obsolete()
    return connection.connection is None
