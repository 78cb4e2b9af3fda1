"""Writing very many rows whole or not at all, while holding the database for only a moment.

Nearly all the time of a large write goes into sending its rows. So they are sent beforehand, to
temporary tables, which take no lock and vanish with the process. Then one statement moves each.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.db import DatabaseError, connection
from django.db.models import Model
from django.db.models.expressions import RawSQL

from apps.core.bulk import insert_into
from apps.core.changes import TrackedModel, Write, gathered, report
from apps.core.transactions import lock_rows

MOST_NAMED = 2000
SQLITE_CACHE_KB = 200_000  # With its usual 2 MB, it writes each page of an index many times.

# A model, and the column that holds an id of it: whom the rows are about.
Subject = tuple[type[Model], str]


class RowsGoneError(Exception):
    """A row that was to be updated has been deleted since it was read."""


@dataclass
class Step:
    model: type[Model]
    table: str
    statement: str
    subject: Subject | None
    writes: Write
    names: list[str]
    items: Sequence[Model] | None  # None if they are too many to name, or nobody asks.
    updates: int = 0  # How many stored rows it must find.


class Staging:
    """The steps are applied in the order in which they were given. Close it to free the room."""

    def __init__(self) -> None:
        self.steps: list[Step] = []

    def insert(self, items: Sequence[Model], subject: Subject | None = None) -> None:
        """Add these items of one model, with their ids if they have them."""
        if items:
            fields = items[0]._meta.concrete_fields
            names = [field.name for field in fields if items[0].pk or not field.primary_key]
            statement = "INSERT INTO {target} ({columns}) SELECT {columns} FROM {staged}"
            self._stage(items, names, statement, subject, Write.ADD)

    def update(
        self, items: Sequence[Model], names: Collection[str], subject: Subject | None = None
    ) -> None:
        """Write these fields of these stored items, and leave their others alone."""
        if items and names:
            statement = "UPDATE {target} SET {changes} FROM {staged} s WHERE {target}.id = s.id"
            step = self._stage(items, ["id", *names], statement, subject, Write.UPDATE)
            step.updates = len(items)

    def upsert(self, items: Sequence[Model], names: Collection[str], subject: Subject) -> None:
        """Add or update the one row of each subject. Subjects that are gone are passed over."""
        if items:
            owners, key = subject[0]._meta.db_table, subject[1]
            statement = (
                "INSERT INTO {target} ({columns}) SELECT {columns} FROM {staged}"
                f" WHERE {key} IN (SELECT id FROM {owners}) ON CONFLICT ({key}) DO UPDATE SET "
            ) + ", ".join(f"{name} = excluded.{name}" for name in names)
            self._stage(items, [key, *names], statement, subject, Write.UPDATE)

    def delete(self, items: Sequence[Model], subject: Subject) -> None:
        """Delete these items, to which nothing refers."""
        if items:
            statement = "DELETE FROM {target} WHERE id IN (SELECT id FROM {staged})"
            step = self._stage(items, ["id", subject[1]], statement, subject, Write.DELETE)
            step.names = [field.name for field in step.model._meta.concrete_fields]

    def withdraw(self, model: type[Model], ids: Collection[int]) -> list[Any]:
        """Drop all that is about these items. Return the rows that it would have added."""
        unsaved: list[Any] = []
        with connection.cursor() as cursor:
            for step in self.steps:
                if step.subject and step.subject[0] is model:
                    marks = ", ".join(["%s"] * len(ids))
                    rows = f"FROM {step.table} WHERE {step.subject[1]} IN ({marks})"
                    if step.writes == Write.ADD:
                        unsaved += step.model._base_manager.raw(f"SELECT NULL id, * {rows}", [*ids])
                    cursor.execute(f"DELETE {rows}", [*ids])
                    step.updates -= cursor.rowcount if step.updates else 0
        return unsaved

    def apply(self) -> None:
        with (
            sqlite_setting("cache_size", -SQLITE_CACHE_KB),
            gathered(),
            connection.cursor() as cursor,
        ):
            for step in self.steps:
                if step.updates and connection.features.has_select_for_update:
                    # In the order of their ids, as every other writer of many rows locks them.
                    staged_ids = RawSQL(f"SELECT id FROM {step.table}", [])
                    lock_rows(step.model._base_manager.filter(pk__in=staged_ids))
                cursor.execute(step.statement)
                if cursor.rowcount < step.updates:
                    raise RowsGoneError
                owner = step.subject[0] if step.subject else None
                report(step.model, step.items, step.writes | Write.LOAD, step.names, owner)

    def close(self) -> None:
        with suppress(DatabaseError), connection.cursor() as cursor:  # They go with a connection.
            while self.steps:
                cursor.execute(f"DROP TABLE {self.steps.pop().table}")

    def _stage(
        self,
        items: Sequence[Model],
        names: list[str],
        statement: str,
        subject: Subject | None,
        writes: Write,
    ) -> Step:
        model, staged = type(items[0]), f"staged_{uuid4().hex}"
        fields = [f for f in model._meta.concrete_fields if {f.name, f.attname} & {*names}]
        target = f'"{model._meta.db_table}"'
        columns = ", ".join(f'"{field.column}"' for field in fields)
        changes = ", ".join(f'"{f.column}" = s."{f.column}"' for f in fields if not f.primary_key)
        with connection.cursor() as cursor:
            cursor.execute(f"CREATE TEMP TABLE {staged} AS SELECT {columns} FROM {target} LIMIT 0")
        statement = statement.format(target=target, staged=staged, columns=columns, changes=changes)
        named = items if len(items) <= MOST_NAMED and issubclass(model, TrackedModel) else None
        self.steps.append(step := Step(model, staged, statement, subject, writes, names, named))
        insert_into(staged, fields, items)
        return step


def reserve_ids(model: type[Model], number: int) -> Sequence[int]:
    """Return rising ids that the table will give to no other row. Call it in a transaction."""
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(name) FROM pg_get_serial_sequence(%s, 'id') name,"
                " generate_series(1, %s)",
                [table, number],
            )
            return [pk for (pk,) in cursor.fetchall()]
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s RETURNING seq", [table])
        last = max((seq for (seq,) in cursor.fetchall()), default=0)
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last + number])
        return range(last + 1, last + number + 1)


@contextmanager
def sqlite_setting(name: str, value: int | str) -> Iterator[None]:
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute(f"PRAGMA {name}").fetchone()
        cursor.execute(f"PRAGMA {name} = {value}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA {name} = {usual}")
