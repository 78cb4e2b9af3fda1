"""Uploaded sheets, kept between their preview and their import."""

import uuid
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from apps.jobs.errors import ExpectedError

KEEP = timedelta(days=7)


def keep(data: bytes) -> str:
    """Store an upload and return its name. Old ones go now."""
    name = default_storage.save(f"uploads/{uuid.uuid4().hex}", ContentFile(data))
    for other in default_storage.listdir("uploads")[1]:
        if default_storage.get_modified_time(f"uploads/{other}") < timezone.now() - KEEP:
            default_storage.delete(f"uploads/{other}")
    return name


def read(name: str) -> bytes:
    if not default_storage.exists(name):
        raise ExpectedError(f"An upload is kept for {KEEP.days} days. Upload the sheet again.")
    with default_storage.open(name) as file:
        return file.read()
