"""Writing many rows at once."""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
from django.db import connections, models, router
from django.db.backends.base.base import BaseDatabaseWrapper

from apps.jobs.batches import batches

M = TypeVar("M", bound=models.Model)

BATCH_ROWS = 1000

# Every database driver takes the values of these fields as they are.
_PLAIN = {
    *(models.BooleanField, models.CharField, models.FloatField),
    *(models.ForeignKey, models.IntegerField, models.TextField),
}


def save_all(model: type[M], items: Iterable[M]) -> None:
    """Insert or update the items. Whatever they refer to is saved already."""
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    new: list[M] = []
    stored: list[M] = []
    for item in items:
        (new if item.pk is None else stored).append(item)
    # `bulk_update` is some twenty times slower than this.
    model._default_manager.bulk_create(
        stored,
        update_conflicts=True,
        unique_fields=["pk"],
        update_fields=[field.name for field in fields],
        batch_size=BATCH_ROWS,
    )
    _insert(model, fields, new)


def _insert(model: type[M], fields: list["models.Field[Any, Any]"], items: Sequence[M]) -> None:
    """Do as `bulk_create`, which would spend half of an import compiling each value to SQL."""
    database = connections[router.db_for_write(model)]
    quote = database.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES"
    row = f"({', '.join(['%s'] * len(fields))})"
    key = quote(str(model._meta.pk.column))
    size = max(1, min(BATCH_ROWS, database.ops.bulk_batch_size(fields, items)))
    with database.cursor() as cursor:
        for batch in batches(items, size):
            columns = [_values(field, batch, database) for field in fields]
            cursor.execute(
                f"{insert} {', '.join([row] * len(batch))} RETURNING {key}",
                list(chain.from_iterable(zip(*columns, strict=True))),
            )
            # Keys rise in the order of insertion, whatever the order in which they come back.
            for item, (pk,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                item.pk = pk
                item._state.adding, item._state.db = False, database.alias


def _values(
    field: "models.Field[Any, Any]", items: Sequence[models.Model], database: BaseDatabaseWrapper
) -> Iterable[Any]:
    if type(field) in _PLAIN:
        return map(attrgetter(field.attname), items)
    if type(field) is models.JSONField and not (field.null or field.encoder):
        # This encoder is some ten times faster than the standard one.
        return [msgspec.json.encode(getattr(item, field.attname)).decode() for item in items]
    return [field.get_db_prep_save(field.pre_save(item, True), database) for item in items]
