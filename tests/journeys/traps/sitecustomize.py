"""Holds a process just before a chosen statement, so that a test can strike at exactly that point.

Python imports this at start-up when its folder is on PYTHONPATH. The file `set` in the folder
TRAP_DIR holds the statement's beginning. Whoever comes to it first renames the file to their
process id, and waits until it is gone.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from django.db.backends.utils import CursorWrapper

trap = Path(os.environ["TRAP_DIR"], "set")
execute = CursorWrapper.execute


def execute_unless_trapped(self, sql, params=None):
    with suppress(FileNotFoundError):
        if sql.startswith(trap.read_text()):
            sprung = trap.rename(trap.with_name(f"{os.getpid()}.held"))
            while sprung.exists():
                time.sleep(0.05)
    return execute(self, sql, params)


CursorWrapper.execute = execute_unless_trapped
