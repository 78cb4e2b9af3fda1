"""Plain SQL, for the few queries that the ORM would take ten times as long to build as to run."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import connection

from apps.jobs.batches import batches


def rows(query: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return cursor.fetchall()


def rows_for(query: str, ids: Collection[int]) -> list[tuple[Any, ...]]:
    """Run a query that has `IN ({ids})`."""
    found = []
    for batch in batches(ids, 900):
        found += rows(query.format(ids=",".join(["%s"] * len(batch))), batch)
    return found


def run_for_each(statement: str, parameters: Iterable[Sequence[Any]]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(statement, list(parameters))
