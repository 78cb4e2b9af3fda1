"""Telling a database's own media and backups from those of another, as when a setting is forgotten.

Media and backups name their database. Those from before 0.3.0 do not, so their contents decide.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.db.models import Max

from apps.backups import rows, schema
from apps.backups.archives import Manifest, Reader
from apps.backups.inventory import CLOCK_ERROR, files_of_site, is_upload
from apps.core.exceptions import ExpectedError
from apps.core.storage import media
from apps.core.storage.base import ForeignMediaError, StoredFile
from apps.core.storage.integrity import checksum_in
from apps.core.storage.owners import database_id

# Moments that are set once, to the microsecond, so that no two unrelated sites share one.
BIRTHMARKS = {"auth_user": "date_joined", "jobs_job": "created_at"}


def owns_media() -> bool:
    """Whether the media is this database's, or nobody's. Neither need be up to date."""
    if owners := media.owners():
        # A forgotten setting leads to the embedded database. Any other was chosen on purpose.
        return database_id() in owners or (bool(settings.DATABASE_URL) and not any(media.walk()))
    if not (stored := _stored_by_a_site()):
        return True
    named = files_of_site()
    known = [file.written_at for file in stored if file.name in named]
    strange = [
        file.written_at for file in stored if not (file.name in named or is_upload(file.name))
    ]
    last_work = max([*known, *_last_job_times()], default=None)
    if last_work is None or len(strange) > len(known):
        return False
    # A database that a site has moved away from knows the old files, and none of the new.
    return all(written_at <= last_work + CLOCK_ERROR for written_at in strange)


def require_own_media() -> None:
    if not owns_media():
        raise ForeignMediaError(media)


def adopt_media() -> None:
    if (database := database_id()) and media.owners() != {database}:
        media.mark_owners({database})


def require_room_in_media(backup: Manifest, *, overwrite: bool) -> None:
    """Let a restore take over another database's media only if that is the backup's own site."""
    held = set(backup.files)
    stored = _stored_by_a_site()
    if not (others := [file for file in stored if file.name not in held]):
        return
    if backup.database not in media.owners() and len(stored) - len(others) <= len(held) / 2:
        raise ExpectedError(
            f"The media in {media} belongs to another site. Check PLACEMUSIC_DATABASE_URL, or "
            "restore into an empty data folder or bucket."
        )
    if not overwrite and any(file.written_at > backup.created_at for file in others):
        raise ExpectedError(
            f"The media in {media} belongs to another database, which has stored files since this "
            "backup. Check PLACEMUSIC_DATABASE_URL, or give --overwrite to take the media from it."
        )


def is_own_backup(backup: Reader) -> bool:
    """Whether it is of this database, or of one that this was restored from."""
    manifest, database = backup.manifest, database_id()
    if database is None or manifest.database == database:
        return database is not None
    tables = schema.tables_after(schema.applied_migrations())
    if manifest.database:
        is_later = manifest.database > database
    else:
        last_ids = schema.last_ids()
        is_later = any(manifest.last_ids.get(table, 0) > last_ids.get(table, 0) for table in tables)
    if is_later:
        return False
    theirs: set[datetime] = set()
    ours: set[datetime] = set()
    for table, column in BIRTHMARKS.items():
        theirs |= _moments(backup.batches(table), manifest.tables[table].columns.index(column))
        ours.update(tables[table]._base_manager.values_list(column, flat=True))
    return bool(theirs & ours) if theirs else backup.secret_key() == settings.SECRET_KEY


def _moments(batches: Iterable[rows.Rows], index: int) -> set[datetime]:
    texts = (row[index] for batch in batches for row in batch)
    return {datetime.fromisoformat(text).replace(tzinfo=UTC) for text in texts}


def _stored_by_a_site() -> list[StoredFile]:
    """Leave out what an operator or a file manager put there."""
    return [
        file
        for file in media.walk()
        if checksum_in(file.name) or is_upload(file.name) or file.name.startswith("pictures/")
    ]


def _last_job_times() -> list[datetime]:
    if not (jobs := schema.tables_after(schema.applied_migrations()).get("jobs_job")):
        return []
    times: dict[str, Any] = jobs._base_manager.aggregate(Max("created_at"), Max("heartbeat_at"))
    return [*filter(None, times.values())]
