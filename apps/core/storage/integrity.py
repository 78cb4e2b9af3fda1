"""Keeping stored files whole: a checksum in each name, and writes that a crash cannot cut."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from apps.core.storage.scratch import opened

DIGITS = 16  # Enough to notice damage, and short enough for a file field.
# A track's own audio is named by its whole hash.
_IN_NAME = re.compile(r"^audio/../([0-9a-f]{64})\.\w+$|\.sha256-([0-9a-f]{16})(?:\.\w+)?$")


def sha256_of(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def with_checksum(name: str, chunks: Iterable[bytes]) -> str:
    suffix = PurePosixPath(name).suffix
    return f"{name.removesuffix(suffix)}.sha256-{sha256_of(chunks)[:DIGITS]}{suffix}"


def is_altered(name: str, sha256: str) -> bool:
    return sha256 == sha256_of([]) or not sha256.startswith(checksum_in(name))


def checksum_in(name: str) -> str:
    """Return how the file's SHA-256 must begin, which is empty if the name does not say."""
    found = _IN_NAME.search(name)
    return found[1] or found[2] if found else ""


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
