"""Stored files, in the data folder or in a bucket. Nothing else knows which."""

from functools import partial
from typing import cast

from django.core.files.storage import default_storage
from django.db import transaction

from apps.core.storage.base import MediaStorage

# Files in these two folders have no row: they wait for a curator or a job, and then expire.
UPLOADS = "uploads"
GRAPH_UPLOADS = "graphs"

media = cast(MediaStorage, default_storage)


def delete_on_commit(*names: str | None) -> None:
    """Delete the files once nothing can roll back the write that leaves them unused."""
    for name in set(filter(None, names)):
        transaction.on_commit(partial(media.delete, name))
