"""Zip archives, which workbooks and KMZ files are too."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from django.template.defaultfilters import filesizeformat

from apps.core.exceptions import ExpectedError

MAX_MEMBERS = 50_000
# Real files shrink some twenty times at best, and a zip bomb a thousand times.
MAX_RATIO = 200
ANY_RATIO_BELOW_BYTES = 100 * 2**20

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)

# Only for these does `zipfile` stop at the size that a member declares.
_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
_ENCRYPTED, _NAMED_IN_UTF_8 = 0x1, 0x800


@contextmanager
def open_archive(name: str, file: Path | IO[bytes], max_bytes: int) -> Iterator[zipfile.ZipFile]:
    """Lend a checked archive, and report as damage whatever goes wrong in reading it."""
    with _reporting_damage(name), checked_archive(name, file, max_bytes) as archive:
        yield archive


def checked_archive(name: str, file: Path | IO[bytes], max_bytes: int) -> zipfile.ZipFile:
    """Open an archive that unpacks to at most `max_bytes`, or refuse it unread."""
    with _reporting_damage(name):
        archive = zipfile.ZipFile(file)
    if refusal := _refusal(archive.infolist(), max_bytes):
        archive.close()
        raise ExpectedError(f"{name}: {refusal}")
    _read_names_as_utf_8(archive)
    return archive


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise ExpectedError(f"{name}: it is damaged, or not what its name says.") from error


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unlike `ZipFile.read`, this inflates no more than the member declares."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def unpacked_bytes(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def visible_files(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Leave out folders, hidden files, and the shadow copies that a Mac adds."""
    return [
        member
        for member in archive.infolist()
        if member.filename
        and not member.is_dir()
        and not any(map(_is_hidden, PurePosixPath(member.filename).parts))
    ]


def _read_names_as_utf_8(archive: zipfile.ZipFile) -> None:
    """Macs and Linux write UTF-8 without saying so. Names in older code pages stay as read."""
    for member in archive.infolist():
        if not member.flag_bits & _NAMED_IN_UTF_8:
            with suppress(UnicodeError):
                member.filename = member.filename.encode("cp437").decode()
                archive.NameToInfo[member.filename] = member


def _is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name != "..")


def _refusal(members: list[zipfile.ZipInfo], max_bytes: int) -> str | None:
    unpacked = sum(member.file_size for member in members)
    packed = sum(member.compress_size for member in members)
    if len(members) > MAX_MEMBERS:
        return f"an archive may hold at most {MAX_MEMBERS:,} files."
    if unpacked > max_bytes:
        return f"it may unpack to at most {filesizeformat(max_bytes)}."
    if unpacked > max(ANY_RATIO_BELOW_BYTES, MAX_RATIO * packed):
        return f"it may unpack to at most {MAX_RATIO} times its size."
    if any(member.flag_bits & _ENCRYPTED for member in members):
        return "it has a password. Save it without one."
    if any(member.compress_type not in _METHODS for member in members):
        return "it is compressed in an unusual way. Make an ordinary (Deflate) zip."
    return None
