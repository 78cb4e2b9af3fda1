"""Room to work in, on this machine. What a killed process leaves is cleared by the next."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import locks

NAME = ".scratch"
PREFIX = ".placemusic-scratch-"
LOCKED_WITHIN_S = 10  # A folder is made first, and only then locked.


@contextmanager
def scratch_folder(within: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder, by default on the media's disk: the system's own is often small."""
    (within := within or _root()).mkdir(parents=True, exist_ok=True)
    clear_abandoned(within)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=within))
    with opened(folder) as descriptor:
        locks.lock(descriptor, locks.LOCK_EX)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned(within: Path | None = None) -> None:
    for folder in (within or _root()).glob(f"{PREFIX}*"):
        with suppress(FileNotFoundError, PermissionError), opened(folder) as descriptor:
            is_new = os.fstat(descriptor).st_mtime > time.time() - LOCKED_WITHIN_S
            if not is_new and locks.lock(descriptor, locks.LOCK_EX | locks.LOCK_NB):
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def opened(path: Path) -> Iterator[int]:
    """Yield the descriptor of a file or a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def kept_copies() -> Path:
    """Return where this machine keeps copies of a bucket's files from one process to the next."""
    return _root() / "copies"


def _root() -> Path:
    return Path(settings.MEDIA_ROOT, NAME)
