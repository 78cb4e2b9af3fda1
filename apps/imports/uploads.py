"""Uploaded files, kept in a folder of their own until a job has imported them."""

import io
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from apps.core.exceptions import ExpectedError
from apps.core.storage import GRAPH_UPLOADS, UPLOADS, media
from apps.core.storage.base import StorageError, StoredFile
from apps.imports.audio_batches import Fault

KEPT_FOR = timedelta(days=7)
GONE = "This upload was imported already, or is too old. Upload it again."


@dataclass
class Unfinished:
    """An upload of audio that waits for its sheets to be mended."""

    faults: list[Fault]
    mended: dict[str, str]  # By a sheet's number, the stored file in its place, or "" for none.
    options: dict[str, Any]


def keep(files: Iterable[UploadedFile]) -> str:
    """Store all of the files or none, and return the upload's name."""
    discard_expired()
    upload = uuid.uuid4().hex
    try:
        for number, file in enumerate(files):  # Two albums may each have a 01.mp3.
            media.put(f"{UPLOADS}/{upload}/{number:05}/{file.name}", file)
    except StorageError:
        with suppress(StorageError):
            discard(upload)
        raise
    return upload


def listing(upload: str) -> list[StoredFile]:
    """Return the files in the order in which they came, without the previews beside them."""
    found = sorted(file for file in media.walk(f"{UPLOADS}/{upload}") if file.name.count("/") == 3)
    if not found:
        raise ExpectedError(GONE)
    return found


@contextmanager
def files(upload: str) -> Iterator[list[Path]]:
    """Lend the files under their own names."""
    with media.local_paths([file.name for file in listing(upload)]) as paths:
        yield paths


@contextmanager
def sheet(upload: str) -> Iterator[tuple[Path, dict[str, Path]]]:
    """Lend a sheet, and what came beside it, as options of its importer."""
    with files(upload) as (path, *others):
        yield path, {"pictures": others[0]} if others else {}


def keep_unfinished(upload: str, state: Unfinished) -> None:
    media.put(f"{UPLOADS}/{upload}/unfinished.json", io.BytesIO(msgspec.json.encode(state)))


def unfinished(upload: str) -> Unfinished:
    if not upload.isalnum():  # It comes from an address, and goes into a file's name.
        raise ExpectedError(GONE)
    try:
        stored = media.chunks(f"{UPLOADS}/{upload}/unfinished.json")
        return msgspec.json.decode(b"".join(stored), type=Unfinished)
    except OSError:
        raise ExpectedError(GONE) from None


def keep_mended(upload: str, sheet: UploadedFile) -> str:
    name = f"{UPLOADS}/{upload}/mended/{uuid.uuid4().hex}/{sheet.name}"
    media.put(name, sheet)
    return name


@contextmanager
def mended_files(mended: Mapping[str, str]) -> Iterator[dict[int, Path | None]]:
    with media.local_paths(list(mended.values())) as paths:
        pairs = zip(mended.items(), paths, strict=True)
        yield {int(number): path if name else None for (number, name), path in pairs}


def export_name(upload: str, suffix: str) -> str:
    """An exported file waits for its curator among the uploads, and expires as they do."""
    return f"{UPLOADS}/{upload}/export.{suffix}"


def discard(upload: str) -> None:
    media.delete_folder(f"{UPLOADS}/{upload}")


def discard_expired() -> None:
    """Delete the uploads that nobody imported."""
    oldest_kept = timezone.now() - KEPT_FOR
    for upload in {f.name.split("/")[1] for f in media.walk(UPLOADS) if f.written_at < oldest_kept}:
        discard(upload)
    for graph in [file for file in media.walk(GRAPH_UPLOADS) if file.written_at < oldest_kept]:
        media.delete(graph.name)
