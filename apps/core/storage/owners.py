"""Which database the media belongs to. It says so in a file of its own.

A database is known by the moment of its first migration. Every release has recorded that, and a
restore records it anew, so a site that has moved is told apart from the database that it left.
"""

from datetime import datetime

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

MARK = ".database"


def database_id() -> datetime | None:
    """Return None if the database has not been set up."""
    recorder = MigrationRecorder(connection)
    if not recorder.has_table():
        return None
    return recorder.migration_qs.order_by("pk").values_list("applied", flat=True).first()
