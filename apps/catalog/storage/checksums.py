"""A stored file's name holds its checksum, which so follows it into any backup or bucket."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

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
