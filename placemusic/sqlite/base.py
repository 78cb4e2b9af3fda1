"""Django's SQLite backend, made fair to a writer that waits.

SQLite has one writer at a time, and the others look again every tenth of a second. They would
never find the gap between two batches of a long job. So whoever is next holds a turnstile while
it waits, and the job has to pass that too.
"""

import fcntl
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

from apps.core.outages import patience_s

WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
POLL_S = 0.005


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._in_turn)

    def get_connection_params(self) -> dict[str, Any]:
        params = super().get_connection_params()
        self.patience_s = params["timeout"] = patience_s.get() or params["timeout"]
        return params

    def _in_turn(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        if self.connection.in_transaction or not sql.startswith(WRITES):
            return execute(sql, *arguments)
        # The folder, since closing any handle on the file would drop SQLite's own locks on it.
        turnstile = os.open(Path(self.settings_dict["NAME"]).parent, os.O_RDONLY)
        try:
            _wait_for(turnstile, time.monotonic() + self.patience_s)
            return execute(sql, *arguments)
        finally:
            os.close(turnstile)


def _wait_for(turnstile: int, deadline: float) -> None:
    """Past the deadline, SQLite itself lets the writer in or turns it away."""
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(turnstile, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        time.sleep(POLL_S)
