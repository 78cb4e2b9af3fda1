"""Writing a local file so that a crash or a full disk leaves it whole or absent."""

import os
from pathlib import Path

from apps.catalog.storage.scratch import opened


def move_into_place(draft: Path, target: Path) -> None:
    """Rename a finished file on the same disk. Once this returns, it outlasts a power cut."""
    _flush(draft)
    _make_folder(target.parent)
    draft.replace(target)
    _flush(target.parent)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _flush(folder.parent)


def _flush(path: Path) -> None:
    with opened(path) as descriptor:
        os.fsync(descriptor)
