"""A backup's file: a zip of tables, media and the secret key. See docs/contributors/formats.md."""

import hashlib
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import msgspec

from apps.backups import schema
from apps.backups.rows import Rows, columns_of
from apps.core.exceptions import ExpectedError
from apps.core.formats.archives import DAMAGE
from apps.core.storage.base import CHUNK_BYTES
from apps.core.storage.integrity import sha256_of
from apps.jobs.progress import Progress

FORMAT = 1
MANIFEST = "placemusic.json"
SECRET_KEY = "secret_key"
MEDIA = "media/"


class Table(msgspec.Struct):
    columns: list[str]
    parts: list[str]
    rows: int


class Manifest(msgspec.Struct):
    format: int
    created_at: datetime
    migrations: list[schema.Migration]
    tables: dict[str, Table]
    last_ids: dict[str, int]
    # Stored files that the site had lost, or that had been altered, before the backup.
    missing: list[str]
    altered: list[str]
    sha256: dict[str, str]  # Of every member but the manifest.
    database: datetime | None = None  # Its id, which no backup from before 0.3.0 has.

    @property
    def files(self) -> list[str]:
        return [member.removeprefix(MEDIA) for member in self.sha256 if member.startswith(MEDIA)]

    @property
    def summary(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} rows and {len(self.files):,} files"

    @property
    def faults(self) -> str:
        if not (self.missing or self.altered):
            return ""
        return (
            f"Of the site's files, {len(self.missing):,} had been lost and {len(self.altered):,} "
            "altered before the backup. `check_data` lists them."
        )


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.sha256: dict[str, str] = {}

    def add_file(self, name: str, chunks: Iterator[bytes]) -> None:
        """Add a stored file as it is, since audio and pictures are compressed already."""
        first = next(chunks, b"")  # Nothing has been written if this finds the file gone.
        digest = hashlib.sha256()
        with self.archive.open(_entry(MEDIA + name), "w", force_zip64=True) as member:
            for chunk in chain([first], chunks):
                digest.update(chunk)
                member.write(chunk)
        self.sha256[MEDIA + name] = digest.hexdigest()

    def add_table(self, name: str, columns: list[str], batches: Iterable[Rows]) -> Table:
        table = Table(columns, parts=[], rows=0)
        for number, batch in enumerate(batches):
            table.parts.append(part := f"tables/{name}/{number:05}.msgpack")
            table.rows += len(batch)
            self.add(part, msgspec.msgpack.encode(batch))
        return table

    def add(self, member: str, content: bytes) -> None:
        self.archive.writestr(_entry(member), content, zipfile.ZIP_DEFLATED, compresslevel=1)
        self.sha256[member] = hashlib.sha256(content).hexdigest()

    def finish(self, manifest: Manifest) -> None:
        content = msgspec.json.format(msgspec.json.encode(manifest), indent=1)
        self.archive.writestr(_entry(MANIFEST), content, zipfile.ZIP_DEFLATED, compresslevel=1)


class Reader:
    def __init__(self, archive: zipfile.ZipFile, manifest: Manifest) -> None:
        self.archive, self.manifest = archive, manifest

    def batches(self, table: str) -> Iterator[Rows]:
        for part in self.manifest.tables[table].parts:
            yield msgspec.msgpack.decode(self.archive.read(part), type=list[tuple[Any, ...]])

    def file(self, name: str) -> IO[bytes]:
        return self.archive.open(MEDIA + name)

    def secret_key(self) -> str:
        return self.archive.read(SECRET_KEY).decode()


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, *DAMAGE):
        return False


@contextmanager
def verified(path: Path, progress: Progress) -> Iterator[Reader]:
    """Open a backup, having read all of it and found it whole, safe and of a known release."""
    with opened(path) as backup:
        with reporting_damage(path):
            _check_members(backup.archive, backup.manifest, path, progress)
        yield backup


@contextmanager
def opened(path: Path) -> Iterator[Reader]:
    """Open a backup of a known release, having read only its manifest."""
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise ExpectedError(f"{path} cannot be read: {error.strerror}.") from error
    except DAMAGE as error:
        raise ExpectedError(f"{path} is not a backup, or was cut short.") from error
    with archive:
        with reporting_damage(path):
            manifest = _manifest(archive, path)
        yield Reader(archive, manifest)


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, msgspec.DecodeError, *DAMAGE) as error:
        raise ExpectedError(f"{path} is damaged: {error}.") from error


def _manifest(archive: zipfile.ZipFile, path: Path) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise ExpectedError(f"{path} is not a backup: it has no {MANIFEST}.")
    newer = ExpectedError(f"{path} is from a newer release of placemusic. Upgrade this one first.")
    content = msgspec.json.decode(archive.read(MANIFEST), type=dict[str, Any])
    if content.get("format", FORMAT) != FORMAT:
        raise newer
    manifest = msgspec.convert(content, Manifest)
    if schema.unknown_among(manifest.migrations):
        raise newer
    tables = schema.tables_after(manifest.migrations)
    expected = {name: columns_of(model) for name, model in tables.items()}
    if not expected or expected != {name: table.columns for name, table in manifest.tables.items()}:
        raise ExpectedError(f"{path} is damaged: its tables are not those of its release.")
    return manifest


def _check_members(
    archive: zipfile.ZipFile, manifest: Manifest, path: Path, progress: Progress
) -> None:
    for member in chain(held := set(archive.namelist()), manifest.sha256):
        if {"", ".", ".."} & set(member.removesuffix("/").replace("\\", "/").split("/")):
            raise ExpectedError(f"{path} is refused: “{member}” leads outside the site.")
    parts = (part for table in manifest.tables.values() for part in table.parts)
    if lacking := {SECRET_KEY, *parts, *manifest.sha256} - (held & manifest.sha256.keys()):
        raise ExpectedError(f"{path} is damaged: it lacks {min(lacking)}.")

    for member in progress.over("Verifying the backup", manifest.sha256):
        with archive.open(member) as content:
            if sha256_of(iter(partial(content.read, CHUNK_BYTES), b"")) != manifest.sha256[member]:
                raise ExpectedError(f"{path} is damaged: {member} has been altered.")


def _entry(member: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(member, time.localtime()[:6])
    entry.external_attr = 0o600 << 16
    return entry
