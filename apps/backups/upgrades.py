"""Changing a database's schema: by one process at a time, and with a way back."""

import hashlib
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection
from django.db.models.signals import pre_migrate
from django.utils import timezone
from filelock import FileLock

from apps.backups import schema
from apps.core.exceptions import ExpectedError
from apps.core.storage.integrity import move_into_place
from apps.core.storage.scratch import scratch_folder

COPIES = "before-upgrades"
COPIES_KEPT = 3


def bring_up_to_date() -> None:
    """The caller holds the `schema_lock`."""
    if schema.is_behind(applied := known_migrations()):
        _say("Upgrading the database" if applied else f"Setting up {settings.DATA_DIR}")
        with _safeguards(applied):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def migrating_by_hand() -> Iterator[None]:
    """The caller holds the `schema_lock`."""
    with _safeguards(known_migrations()):
        yield


@contextmanager
def schema_lock() -> Iterator[None]:
    """Of processes started together, on however many machines, one goes first."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(hashtext('placemusic schema'))")
    try:
        yield
    finally:
        with suppress(Error):  # A connection that broke has let go already.
            connection.cursor().execute("SELECT pg_advisory_unlock(hashtext('placemusic schema'))")


def known_migrations() -> list[schema.Migration]:
    applied = schema.applied_migrations()
    if unknown := schema.unknown_among(applied):
        raise ExpectedError(
            f"The database is from a newer release of placemusic (it has {unknown[-1]}). "
            "Install that release again, or go back to data from before the upgrade: "
            "see docs/operators/backups.md."
        )
    return applied


@contextmanager
def _safeguards(applied: list[schema.Migration]) -> Iterator[None]:
    if not applied or connection.vendor != "sqlite":
        yield
        return
    last_ids: dict[str, int] = {}

    def prepare(plan: list[Any], **details: Any) -> None:
        pre_migrate.disconnect(prepare)  # It is sent for each app.
        if plan:
            _say(f"The database as it was is kept in {_keep_copy(applied)}")
            last_ids.update(schema.last_ids())

    pre_migrate.connect(prepare)
    try:
        yield
    finally:
        pre_migrate.disconnect(prepare)
        if last_ids:  # SQLite alters a table by copying it, and so forgets its deleted rows' ids.
            schema.move_past(last_ids)


def _keep_copy(applied: list[schema.Migration]) -> Path:
    (folder := settings.DATA_DIR / COPIES).mkdir(mode=0o700, exist_ok=True)
    # An upgrade that fails again and again must not push out the copy from before its first try.
    state = hashlib.sha256(repr(sorted(applied)).encode()).hexdigest()[:8]
    same_state = list(folder.glob(f"*-{state}.sqlite3"))
    copy = folder / f"{timezone.now():%Y%m%dT%H%M%SZ}-{state}.sqlite3"
    try:
        with scratch_folder(folder) as scratch:
            (draft := scratch / "copy").touch(mode=0o600)
            with closing(sqlite3.connect(draft)) as target:
                connection.connection.backup(target)
            move_into_place(draft, copy)
    except (OSError, sqlite3.Error) as error:
        raise ExpectedError(
            f"The database was not upgraded, as it could not first be copied to {folder}: {error}."
        ) from error
    earlier = sorted({*folder.glob("*Z-????????.sqlite3")} - {copy, *same_state}, reverse=True)
    for outdated in {*same_state, *earlier[COPIES_KEPT - 1 :]} - {copy}:
        outdated.unlink()
    return copy


def _say(message: str) -> None:
    print(message, file=sys.stderr)
