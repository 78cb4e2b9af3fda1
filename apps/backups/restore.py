"""Restoring a backup. Until its one commit, the site that was there stays whole."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.db import DatabaseError, connection
from django.utils import timezone

from apps.backups import archives, ownership
from apps.backups.archives import MEDIA, Manifest, Reader
from apps.backups.inventory import files_of_site, sha256_of_stored
from apps.backups.table_swap import replaced_database, settle
from apps.backups.threads import in_threads
from apps.backups.upgrades import schema_lock
from apps.core.exceptions import ExpectedError
from apps.core.storage import media
from apps.core.storage.base import StorageError
from apps.core.storage.integrity import move_into_place
from apps.core.storage.owners import database_id
from apps.core.storage.scratch import scratch_folder
from apps.jobs.progress import Progress

# What a site holds before anybody has used it. Nobody can edit these without first having a user.
INSTALLED = {
    "auth_group",
    "auth_group_permissions",
    "auth_permission",
    "catalog_genre",
    "core_revision",
    "curation_readygroup",
    "django_content_type",
    "django_migrations",
    "knowledge_era",
    "tagging_tag",
    "tagging_tag_opposites",
    "tagging_translation",
}
OTHER_PROCESSES = """
    SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()
    AND application_name = current_setting('application_name') AND application_name != ''
"""


def restore(path: Path, progress: Progress, *, overwrite: bool = False) -> Manifest:
    try:
        with _stopped_site():
            is_damaged = _is_damaged()
            if not overwrite and (is_damaged or _holds_data()):
                raise ExpectedError(
                    "This site already holds data. Restore into a new data folder or database, "
                    "or give --overwrite to replace all of it."
                )
            with archives.verified(path, progress) as backup:
                owns_media = not is_damaged and ownership.owns_media()
                if not owns_media:
                    ownership.require_room_in_media(backup.manifest, overwrite=overwrite)
                if is_damaged:
                    progress.note(f"The damaged database is kept in {_set_database_aside()}")
                with schema_lock():
                    _replace_site(backup, files_of_site() if owns_media else set(), progress)
                return backup.manifest
    except (OSError, DatabaseError) as error:
        raise ExpectedError(f"The restore failed: {error}") from error


def _replace_site(backup: Reader, earlier_files: set[str], progress: Progress) -> None:
    with scratch_folder(settings.DATA_DIR) as folder:
        (key := folder / "key").touch(mode=0o600)
        key.write_text(backup.secret_key())
        with replaced_database(backup, progress), _undone_on_failure() as added:
            _restore_files(backup, added, progress)
            if owners := media.owners():  # Whether or not the commit comes, the media fits.
                media.mark_owners(filter(None, {*owners, database_id()}))
        move_into_place(key, settings.DATA_DIR / "secret_key")
    ownership.adopt_media()
    settle()
    if outdated := earlier_files - {*backup.manifest.files, *backup.manifest.missing}:
        list(in_threads(media.delete_unchecked, outdated, progress, "Deleting the earlier files"))


def _restore_files(backup: Reader, added: list[str], progress: Progress) -> None:
    altered = set(backup.manifest.altered)

    def put(name: str) -> None:
        stored = sha256_of_stored(name)
        if stored is None:
            added.append(name)
        elif stored == backup.manifest.sha256[MEDIA + name] or name in altered:
            return
        with backup.file(name) as content:
            media.put(name, content)

    list(in_threads(put, backup.manifest.files, progress, "Restoring files"))


@contextmanager
def _undone_on_failure() -> Iterator[list[str]]:
    """Yield a list for the names of new files."""
    added: list[str] = []
    try:
        yield added
    except BaseException:
        with suppress(StorageError):
            for name in added:
                media.delete_unchecked(name)
        raise


@contextmanager
def _stopped_site() -> Iterator[None]:
    with (settings.DATA_DIR / "serve.lock").open("a") as lock:
        if not locks.lock(lock, locks.LOCK_EX | locks.LOCK_NB):
            raise ExpectedError(f"A server is running on {settings.DATA_DIR}. Stop it first.")
        if connection.vendor == "postgresql" and _finds(OTHER_PROCESSES):
            raise ExpectedError(
                "A server, worker or command is using this database. Stop them first, everywhere."
            )
        yield


def _holds_data() -> bool:
    tables = sorted(set(connection.introspection.table_names()) - INSTALLED)
    return any(_finds(f"SELECT 1 FROM {connection.ops.quote_name(t)} LIMIT 1") for t in tables)


def _is_damaged() -> bool:
    if connection.vendor != "sqlite":
        return False
    try:
        return not _finds("SELECT 1 FROM pragma_quick_check(1) WHERE quick_check = 'ok'")
    except DatabaseError as error:
        code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
        if code not in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}:
            raise
        return True


def _set_database_aside() -> Path:
    connection.close()
    database = Path(connection.settings_dict["NAME"])
    aside = database.with_stem(f"damaged-{timezone.now():%Y%m%dT%H%M%SZ}")
    for ending in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(f"{database}{ending}").rename(f"{aside}{ending}")
    database.touch(mode=0o600)
    return aside


def _finds(query: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone() is not None
