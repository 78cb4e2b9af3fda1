"""Plain SQL, for the few queries that the ORM would take ten times as long to build as to run."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any

from django.db import connection

from apps.core.batches import batches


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


def run_for_pairs(statement: str, pairs: Iterable[tuple[int, int]]) -> None:
    """Run a statement that has `VALUES {pairs}`."""
    with connection.cursor() as cursor:
        for batch in batches(pairs, 450):
            marks = ",".join(["(%s, %s)"] * len(batch))
            cursor.execute(statement.format(pairs=marks), list(chain.from_iterable(batch)))
