"""Locks, which keep what a transaction has read true until it commits.

SQLite has one writer at a time, so there they cost nothing. On PostgreSQL, take a named lock
first, then places, then tracks, and then the rows that refer to them. A deadlock that is left
fails one side, which is tried again: see `outages.is_contention`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from apps.core.changes import gathered

# Held by whoever adds, edits or deletes what the history records. So the history's ids rise in the
# order of its commits, and a check for a twin stays true. Visitors and rankings never ask for it.
CATALOGUE = "catalogue"


@contextmanager
def locked(name: str) -> Iterator[None]:
    """A transaction that excludes all others of this name. It serves as a decorator too.

    It is for what has no row to lock, such as the absence of one. Take it before any row.
    Its changes are reported as it ends, so that marks and jobs come last and once.
    """
    with transaction.atomic(), gathered():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
        yield


def lock_rows(rows: QuerySet[Any]) -> set[int]:
    """Keep these rows from being changed or deleted until the transaction ends. Return their ids.

    Others may still refer to them, as a visitor's feedback does to a place.
    """
    in_order = rows.select_for_update(of=["self"], no_key=True).order_by("pk")
    return set(in_order.values_list("pk", flat=True))


def lock_for_deletion(rows: QuerySet[Any]) -> set[int]:
    """Do the same, and keep new references out too, so that a deletion finds them all."""
    return set(rows.select_for_update(of=["self"]).order_by("pk").values_list("pk", flat=True))
