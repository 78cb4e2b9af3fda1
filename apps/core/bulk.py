"""Writing many rows at once. `bulk_create` spends most of its time compiling each value to SQL.

For 2,000 rows on SQLite, `save_all` takes a fifth of its CPU time for places and under half for
predictions, and `update_json` takes a fortieth of `bulk_update`'s.

Like the ORM's own methods, each function reports its writes: see `apps.core.changes`.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
from django.db import connections, models, router
from django.db.backends.base.base import BaseDatabaseWrapper

from apps.core.batches import batches
from apps.core.changes import Row, Write, gathered, report

M = TypeVar("M", bound=models.Model)
Fields = list["models.Field[Any, Any]"]

BATCH_ROWS = 1000

# Every database driver takes the values of these fields as they are.
_PLAIN = {
    *(models.BooleanField, models.CharField, models.FloatField, models.TextField),
    *(models.BigAutoField, models.ForeignKey, models.IntegerField, models.OneToOneField),
}


@gathered()
def save_all(model: type[M], items: Iterable[M]) -> None:
    """Insert or update the items. Whatever they refer to is saved already."""
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    new: list[M] = []
    stored: list[M] = []
    for item in items:
        (new if item.pk is None else stored).append(item)
    upsert(model, stored, on=[model._meta.pk.name], update=[field.name for field in fields])
    # Keys rise in the order of insertion, whatever the order in which they come back.
    keys = sorted(_insert(model, fields, new, f"RETURNING {model._meta.pk.column}"))
    for item, (pk,) in zip(new, keys, strict=True):
        item.pk = pk
        item._state.adding, item._state.db = False, router.db_for_write(model)
    report(model, chain(stored, new))


@gathered()
def upsert(model: type[M], items: Sequence[M], *, on: Sequence[str], update: Sequence[str]) -> None:
    """Insert the items. Where a row has the same unique fields `on`, update these fields of it."""
    fields = [f for f in model._meta.concrete_fields if not f.primary_key or f.name in on]
    unique = ", ".join(f'"{field.column}"' for field in fields if field.name in on)
    changes = ", ".join(f'"{f.column}" = EXCLUDED."{f.column}"' for f in fields if f.name in update)
    _insert(model, fields, items, f"ON CONFLICT ({unique}) DO UPDATE SET {changes}")
    report(model, items, Write.UPDATE, update)


@gathered()
def update_json(model: type[M], names: Sequence[str], rows: Mapping[int, Sequence[Any]]) -> None:
    """Give each row, by its id, these values of its JSON fields of these names."""
    changes = ", ".join(f'"{name}" = %s' for name in names)
    with connections[router.db_for_write(model)].cursor() as cursor:
        cursor.executemany(
            f'UPDATE "{model._meta.db_table}" SET {changes} WHERE id = %s',
            [(*map(_json, values), pk) for pk, values in rows.items()],
        )
    report(model, None if rows else [], Write.UPDATE, names)


@gathered()
def insert_rows(model: type[M], names: Sequence[str], rows: Sequence[Row]) -> None:
    """Insert values of these fields that need no conversion, at half the cost of making items."""
    by_name = {field.name: field for field in model._meta.concrete_fields}
    database = connections[router.db_for_write(model)]
    _execute(database, model._meta.db_table, [by_name[name] for name in names], rows, "")
    report(model, None if rows else [])


def insert_into(table: str, fields: Fields, items: Sequence[models.Model]) -> None:
    """Insert these fields of the items into another table with the same columns."""
    _insert(type(items[0]), fields, items, "", table)


def _json(value: Any) -> str | None:
    """This encoder is some ten times faster than the standard one."""
    return None if value is None else msgspec.json.encode(value).decode()


def _insert(
    model: type[M], fields: Fields, items: Sequence[M], ending: str, table: str = ""
) -> list[Any]:
    database = connections[router.db_for_write(model)]
    rows = chain.from_iterable(
        zip(*(_values(field, batch, database) for field in fields), strict=True)
        for batch in batches(items, BATCH_ROWS)
    )
    return _execute(database, table or model._meta.db_table, fields, rows, ending)


def _execute(
    database: BaseDatabaseWrapper, table: str, fields: Fields, rows: Iterable[Row], ending: str
) -> list[Any]:
    names = ", ".join(f'"{field.column}"' for field in fields)
    row = f"({', '.join(['%s'] * len(fields))})"
    size = max(1, min(BATCH_ROWS, database.ops.bulk_batch_size(fields, range(BATCH_ROWS))))
    returned = []
    with database.cursor() as cursor:
        for batch in batches(rows, size):
            cursor.execute(
                f'INSERT INTO "{table}" ({names}) VALUES {", ".join([row] * len(batch))} {ending}',
                list(chain.from_iterable(batch)),
            )
            if cursor.description:
                returned += cursor.fetchall()
    return returned


def _values(
    field: "models.Field[Any, Any]", items: Sequence[models.Model], database: BaseDatabaseWrapper
) -> Iterable[Any]:
    values = map(attrgetter(field.attname), items)
    if type(field) in _PLAIN:
        return values
    if type(field) is models.JSONField and not field.encoder:
        return map(_json, values)
    return [field.get_db_prep_save(field.pre_save(item, True), database) for item in items]
