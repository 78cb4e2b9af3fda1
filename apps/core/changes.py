"""Models that report every write to their rows, in the transaction that makes it.

Django's own signals miss `update` and the bulk methods, and come once a row. `rows_changed` comes
for all of them, once a statement, and not at all for a save that changes nothing. Each app's
receivers turn it into marks, revisions and jobs, which commit or roll back with the write.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, ClassVar, Self, TypeVar

from django.db import models, transaction
from django.dispatch import Signal

from apps.core.lookups import Among

M = TypeVar("M", bound="TrackedModel")
Row = tuple[Any, ...]  # The values of a model's `change_keys`.

# Sent by a `TrackedModel`, with a `change`.
rows_changed = Signal()

_gathered: ContextVar["dict[type[TrackedModel], Change] | None"] = ContextVar("held", default=None)
_writer: ContextVar[str] = ContextVar("writer", default="")


class Write(Flag):
    ADD = auto()
    UPDATE = auto()
    DELETE = auto()
    LOAD = auto()  # Many rows came at once, as in an import.


@dataclass
class Change:
    model: "type[TrackedModel]"
    writes: Write
    fields: set[str]
    rows: set[Row] | None  # As they were and as they are. None stands for any of them.
    owner: type[models.Model] | None = None  # If all the rows are known to belong to such items.

    def may_concern(self, model: type[models.Model]) -> bool:
        return self.owner in (None, model)

    def ids(self, key: str = "id") -> list[int] | None:
        """Return the values of one of the model's `change_keys`, or None if they are unknown."""
        column = self.model.change_keys.index(key)
        return None if self.rows is None else sorted({row[column] for row in self.rows} - {None})

    def absorb(self, other: "Change") -> None:
        self.writes |= other.writes
        self.fields |= other.fields
        self.owner = self.owner if self.owner is other.owner else None
        if self.rows is None or other.rows is None:
            self.rows = None
        else:
            self.rows |= other.rows


@contextmanager
def gathered() -> Iterator[None]:
    """A transaction whose changes are reported as it ends, once for each model."""
    with transaction.atomic(savepoint=False):
        if _gathered.get() is not None:
            yield
            return
        changes: dict[type[TrackedModel], Change] = {}
        token = _gathered.set(changes)
        try:
            yield
        finally:
            _gathered.reset(token)
        if not transaction.get_rollback():
            for change in changes.values():
                _report(change)


@contextmanager
def written_by(writer: str) -> Iterator[None]:
    """Name a job's own writes, so that the receiver that would ask for it again can pass."""
    token = _writer.set(writer)
    try:
        yield
    finally:
        _writer.reset(token)


def is_written_by(writer: str) -> bool:
    return _writer.get() == writer


def report(
    model: type[models.Model],
    items: Iterable[models.Model] | None = None,
    writes: Write = Write.LOAD,
    fields: Iterable[str] | None = None,
    owner: type[models.Model] | None = None,
) -> None:
    """Report a write that went past the ORM. Without items, any row may have changed."""
    if not issubclass(model, TrackedModel):
        return
    rows = None if items is None else {_row_of(item, model.change_keys) for item in items}
    if rows and model.change_keys[0] == "id" and any(row[0] is None for row in rows):
        rows = None  # An insert that ignores conflicts returns no ids.
    _report(Change(model, writes, set(_tracked(model, fields)), rows, owner))


def _report(change: Change) -> None:
    if not change.fields or change.rows == set():
        return
    if (held := _gathered.get()) is None:
        with transaction.atomic(savepoint=False):
            rows_changed.send(change.model, change=change)
    elif change.model in held:
        held[change.model].absorb(change)
    else:
        held[change.model] = change


class TrackedQuerySet(models.QuerySet[M]):
    """`bulk_update`, `get_or_create` and related managers all come down to these methods."""

    def update(self, **values: Any) -> int:
        model, keys = self.model, self.model.change_keys
        if not (fields := _tracked(model, values)):
            return super().update(**values)
        new = {model._meta.get_field(name).name: _plain(value) for name, value in values.items()}
        with gathered():
            before = _held_rows(self, fields)
            count = super().update(**values)
            # An expression is equal to no stored value, and so counts as a change.
            changed = {pk: _differences(row, fields, new) for pk, row in before.items()}
            rows = {_keys_of(before[pk], keys) for pk in changed if changed[pk]}
            if set(keys) & set(fields.values()):
                moved = model._base_manager.filter(Among("pk", before))
                rows.update(moved.order_by().values_list(*keys))
            if count > len(before):  # Another transaction added some between the two statements.
                _report(Change(model, Write.UPDATE, set(fields), None))
            _report(Change(model, Write.UPDATE, set().union(*changed.values()), rows))
        return count

    update.alters_data = True  # type: ignore[attr-defined]

    def bulk_create(self, objs: Iterable[M], *args: Any, **kwargs: Any) -> list[M]:
        with gathered():
            items = super().bulk_create(objs, *args, **kwargs)
            report(self.model, items)
        return items

    bulk_create.alters_data = True  # type: ignore[attr-defined]

    def delete(self) -> tuple[int, dict[str, int]]:
        with transaction.atomic(), gathered():  # A protected row must not spoil the caller's.
            before = _held_rows(self, {})
            count, counts = super().delete()
            rows = {_keys_of(row, self.model.change_keys) for row in before.values()}
            is_known = counts.get(self.model._meta.label, 0) <= len(before)
            fields = set(_tracked(self.model))
            _report(Change(self.model, Write.DELETE, fields, rows if is_known else None))
        return count, counts

    delete.alters_data = True  # type: ignore[attr-defined]
    delete.queryset_only = True  # type: ignore[attr-defined]


class TrackedManager(models.Manager[M]):
    def get_queryset(self) -> TrackedQuerySet[M]:
        return TrackedQuerySet(self.model, using=self._db)


class TrackedModel(models.Model):
    """Rows that go in a cascade are not reported: the change of their owner stands for them."""

    change_keys: ClassVar[tuple[str, ...]] = ("id",)  # The columns that say what a change is about.
    untracked_fields: ClassVar[Collection[str]] = ()  # Nothing is derived from these.

    objects: ClassVar[models.Manager[Self]] = TrackedManager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        model = type(self)
        fields = _tracked(model, kwargs.get("update_fields"))
        with gathered():
            stored = model._base_manager.filter(pk=self.pk)
            before = _held_rows(stored, fields).get(self.pk) if fields and self.pk else None
            super().save(*args, **kwargs)
            if before is None:
                report(model, [self], Write.ADD, fields)
                return
            new = {name: getattr(self, column) for name, column in fields.items()}
            rows = {_keys_of(before, model.change_keys), _row_of(self, model.change_keys)}
            _report(Change(model, Write.UPDATE, _differences(before, fields, new), rows))

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        with transaction.atomic(), gathered():
            report(type(self), [self], Write.DELETE)  # First, while it has its id.
            return super().delete(*args, **kwargs)


def _tracked(model: type[TrackedModel], names: Iterable[str] | None = None) -> dict[str, str]:
    """Return the name and the attribute of each tracked field, or of those among `names`."""
    wanted = None if names is None else set(names)
    return {
        field.name: field.attname
        for field in model._meta.concrete_fields
        if field.name not in model.untracked_fields and not field.primary_key
        if wanted is None or field.name in wanted or field.attname in wanted
    }


def _held_rows(rows: models.QuerySet[M], fields: Mapping[str, str]) -> dict[Any, dict[str, Any]]:
    """Lock the rows, so that they are still as read when they are written. Return them by id."""
    model = rows.model
    held = model._base_manager.filter(pk__in=rows.values("pk")).select_for_update(no_key=True)
    columns = {"pk", *model.change_keys, *fields.values()}
    return {row["pk"]: row for row in held.order_by("pk").values(*columns)}


def _differences(
    row: Mapping[str, Any], fields: Mapping[str, str], new: Mapping[str, Any]
) -> set[str]:
    return {name for name, column in fields.items() if new[name] != row[column]}


def _plain(value: Any) -> Any:
    return value.pk if isinstance(value, models.Model) else value


def _keys_of(row: Mapping[str, Any], keys: Sequence[str]) -> Row:
    return tuple(row[key] for key in keys)


def _row_of(item: models.Model, keys: Sequence[str]) -> Row:
    return tuple(getattr(item, key) for key in keys)
