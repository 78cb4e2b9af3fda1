"""Stored files, in the data folder or in a bucket. Nothing else knows which."""

from typing import cast

from django.core.files.storage import default_storage

from apps.core.storage.base import MediaStorage

# Files in these two folders have no row: they wait for a curator or a job, and then expire.
UPLOADS = "uploads"
GRAPH_UPLOADS = "graphs"

media = cast(MediaStorage, default_storage)
