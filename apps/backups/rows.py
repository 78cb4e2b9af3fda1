"""Reading and writing whole tables, in one form for both databases: that which SQLite stores.

No model is made and no signal is sent, which is what makes this quick.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Model

Rows = Sequence[Sequence[Any]]
Conversions = dict[str, Callable[[Any], Any]]

AT_ONCE = 1000

FROM_POSTGRESQL: Conversions = {
    "BooleanField": int,
    "DateField": str,
    "DateTimeField": lambda moment: str(moment.astimezone(UTC).replace(tzinfo=None)),
    "DecimalField": str,
    "DurationField": lambda duration: duration // timedelta(microseconds=1),
    # SQLite finds a key only if it is spelt as Django would spell it.
    "JSONField": lambda text: text if text.isascii() else json.dumps(json.loads(text)),
    "TimeField": str,
    "UUIDField": lambda value: value.hex,
}
TO_POSTGRESQL: Conversions = {
    "DurationField": lambda microseconds: timedelta(microseconds=microseconds),
    # The backend knows what to do with a NUL.
    "JSONField": lambda text: (
        connection.ops.adapt_json_value(json.loads(text), None) if r"\u0000" in text else text
    ),
}


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it stands at one moment, and keep no writer waiting."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        connection.cursor().execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")


def columns_of(model: type[Model]) -> list[str]:
    return sorted(_kinds(model))


def read(model: type[Model]) -> Iterator[Rows]:
    """Yield the table in batches, with `columns_of` in each row. Call it in a snapshot."""
    quote, columns = connection.ops.quote_name, columns_of(model)
    is_sqlite = connection.vendor == "sqlite"
    # A plus changes no value, but hides its declared type, by which the driver would parse it.
    selected = ", ".join("+" * is_sqlite + quote(column) for column in columns)
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {selected} FROM {quote(model._meta.db_table)}")
        while batch := cursor.fetchmany(AT_ONCE):
            yield batch if is_sqlite else _converted(batch, model, FROM_POSTGRESQL)


def write(model: type[Model], batches: Iterable[Rows]) -> None:
    quote, columns = connection.ops.quote_name, columns_of(model)
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            insert = f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})"
            for batch in batches:
                connection.connection.executemany(insert, batch)
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for batch in batches:
                    for row in _converted(batch, model, TO_POSTGRESQL):
                        copy.write_row(row)


def _kinds(model: type[Model]) -> dict[str, str]:
    kinds = {}
    for field in model._meta.local_concrete_fields:
        stored: Any = field
        while stored.is_relation:
            stored = stored.target_field
        if not field.generated:
            kinds[str(field.column)] = stored.get_internal_type()
    return kinds


def _converted(batch: Rows, model: type[Model], conversions: Conversions) -> Rows:
    columns: list[Sequence[Any]] = list(zip(*batch, strict=True))
    for index, (_, kind) in enumerate(sorted(_kinds(model).items())):
        if convert := conversions.get(kind):
            columns[index] = [None if value is None else convert(value) for value in columns[index]]
    return list(zip(*columns, strict=True))
