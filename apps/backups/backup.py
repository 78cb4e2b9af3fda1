"""Backing up a site while it runs.

Stored files never change, so they are copied first, at leisure. A snapshot of the database then
needs only the few that have come since, and is taken again if one of those goes before its turn.
"""

import zipfile
from collections.abc import Collection
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from apps.backups import archives, rows, schema
from apps.backups.archives import MEDIA, Manifest, Writer
from apps.backups.inventory import is_upload, named_files
from apps.backups.ownership import is_own_backup
from apps.core.exceptions import ExpectedError
from apps.core.storage import GRAPH_UPLOADS, UPLOADS, media
from apps.core.storage.integrity import is_altered, move_into_place
from apps.core.storage.owners import database_id
from apps.core.storage.scratch import scratch_folder
from apps.jobs.progress import Progress

MAX_SNAPSHOTS = 10


def back_up(target: Path, progress: Progress) -> tuple[Path, Manifest]:
    """Return where the backup went, and what it holds."""
    try:
        target = target.resolve()
        if not target.parent.is_dir():
            raise ExpectedError(f"There is no folder {target.parent}.")
        media.check_owner()
        _check_replaceable(target)
        with scratch_folder(target.parent) as folder:
            (draft := folder / "backup").touch(mode=0o600)
            with zipfile.ZipFile(draft, "w") as archive:
                writer = Writer(archive)
                writer.finish(manifest := _copy_site(writer, progress))
            if (manifest.missing or manifest.altered) and archives.is_backup(target):
                # The earlier backup may hold the last good copy of a file.
                target = target.with_stem(f"{target.stem}-incomplete")
            _check_replaceable(target)  # Another site may have written it meanwhile.
            move_into_place(draft, target)
    except OSError as error:
        raise ExpectedError(f"The backup failed: {error}") from error
    return target, manifest


def _check_replaceable(path: Path) -> None:
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    if not (path.is_file() and archives.is_backup(path)):
        raise ExpectedError(f"{path} exists, and is no backup. Choose another file name.")
    with archives.opened(path) as earlier, archives.reporting_damage(path):
        if not is_own_backup(earlier):
            raise ExpectedError(
                f"{path} is the backup of another site, or of a database that this site has moved "
                "to, so it is kept. Check PLACEMUSIC_DATA_DIR and PLACEMUSIC_DATABASE_URL, or "
                "choose another file name."
            )


def _copy_site(writer: Writer, progress: Progress) -> Manifest:
    with rows.snapshot():
        names = _wanted_files(schema.applied_migrations())
    not_found = _copy_files(writer, names, progress, "Copying files")
    for _ in range(MAX_SNAPSHOTS):
        with rows.snapshot():
            migrations = schema.applied_migrations()
            names = _wanted_files(migrations)
            missing = _copy_files(writer, names, progress, "Copying the newest files")
            # A file is deleted after its row. So one that went before this snapshot is lost.
            if missing <= not_found:
                return _copy_database(writer, migrations, names, progress)
        not_found = missing
    raise ExpectedError("Files are being deleted faster than they can be copied. Try again soon.")


def _wanted_files(migrations: list[schema.Migration]) -> set[str]:
    waiting = {file.name for folder in (UPLOADS, GRAPH_UPLOADS) for file in media.walk(folder)}
    return waiting | named_files(schema.tables_after(migrations).values()).keys()


def _copy_files(writer: Writer, names: Collection[str], progress: Progress, stage: str) -> set[str]:
    """Copy those that the archive lacks, and return those that were not there."""
    missing = set()
    if new := sorted(name for name in names if MEDIA + name not in writer.sha256):
        for name in progress.over(stage, new):
            try:
                writer.add_file(name, media.chunks(name))
            except FileNotFoundError:
                missing.add(name)
    return missing


def _is_altered(name: str, sha256: str) -> bool:
    return not is_upload(name) and is_altered(name, sha256)  # An upload may well be empty.


def _copy_database(
    writer: Writer, migrations: list[schema.Migration], names: set[str], progress: Progress
) -> Manifest:
    created_at = timezone.now()
    files = {name: writer.sha256.get(MEDIA + name) for name in sorted(names)}
    # What was deleted since it was copied stays in the zip, but is no part of the backup.
    writer.sha256 = {MEDIA + name: sha256 for name, sha256 in files.items() if sha256}
    tables = {
        name: writer.add_table(name, rows.columns_of(model), rows.read(model))
        for name, model in progress.over("Copying tables", schema.tables_after(migrations).items())
    }
    writer.add(archives.SECRET_KEY, settings.SECRET_KEY.encode())
    return Manifest(
        format=archives.FORMAT,
        created_at=created_at,
        migrations=migrations,
        tables=tables,
        last_ids=schema.last_ids(),
        missing=[name for name, sha256 in files.items() if not sha256],
        altered=[name for name, sha256 in files.items() if sha256 and _is_altered(name, sha256)],
        sha256=writer.sha256,
        database=database_id(),
    )
