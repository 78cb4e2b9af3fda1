"""Committing a small move to SQLite from the event loop itself.

The statement takes less time than handing it to a thread and back does, and far less on a busy
machine. It never waits: if anything is in its way, the caller takes the ordinary path.
"""

import sqlite3
from functools import cache

from django.conf import settings

from apps.game import store
from apps.game.store import Copy

_SWAP = store.SWAP.replace("%s", "?")


def try_to_save(old: Copy, new: Copy) -> bool:
    database = settings.DATABASES["default"]
    if database["ENGINE"] != "django.db.backends.sqlite3" or not store.is_small_move(old, new):
        return False
    try:
        return _connect(str(database["NAME"])).execute(_SWAP, new.swap_values).rowcount == 1
    except sqlite3.OperationalError:  # Another writer has the database.
        return False


@cache
def _connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=0, isolation_level=None)
    # The other connections do all the waiting for the disk.
    connection.executescript("PRAGMA synchronous=NORMAL; PRAGMA wal_autocheckpoint=0")
    return connection
