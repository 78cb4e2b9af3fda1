"""Uploaded files, kept in a folder of their own until a job has imported them."""

import shutil
import time
import uuid
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile

from apps.jobs.errors import ExpectedError

KEEP_DAYS = 7


def keep(files: Iterable[UploadedFile]) -> str:
    """Store the files, and return the upload's name. Uploads that nobody imported go now."""
    for old in _root().glob("*"):
        if old.stat().st_mtime < time.time() - KEEP_DAYS * 86_400:
            discard(old.name)
    upload = uuid.uuid4().hex
    storage = FileSystemStorage(_root() / upload)
    for number, file in enumerate(files):
        storage.save(f"{number:05}/{file.name}", file)  # Two albums may each have a 01.mp3.
    return upload


def files(upload: str) -> list[Path]:
    """Return the files under their own names, in the order in which they came."""
    return sorted(folder(upload).glob("*/*"))


def folder(upload: str) -> Path:
    if not (path := _root() / upload).is_dir():
        raise ExpectedError("This upload was imported already, or is too old. Upload it again.")
    return path


def discard(upload: str) -> None:
    shutil.rmtree(_root() / upload, ignore_errors=True)


def _root() -> Path:
    return Path(settings.MEDIA_ROOT) / "uploads"
