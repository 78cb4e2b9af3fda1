"""Moving every row that points at one item to another, whichever app the row belongs to."""

from collections.abc import Iterator, Sequence

from django.db import IntegrityError, transaction
from django.db.models import ForeignObjectRel, Model, QuerySet


def rows_pointing_at(items: Sequence[Model]) -> Iterator[tuple[str, QuerySet[Model]]]:
    """Yield the name of each foreign key to these items, with the rows that have it."""
    for relation in items[0]._meta.get_fields(include_hidden=True):
        # A many-to-many relation also shows here as its table's own foreign key.
        if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
            field = relation.field
            yield field.name, field.model._default_manager.filter(**{f"{field.name}__in": items})


def repoint(source: Model, target: Model) -> None:
    """Where a unique constraint shows that the target already has such a row, its own stays."""
    for field, rows in rows_pointing_at([source]):
        if not _move(rows, field, target):
            _move_by_halves(rows, sorted(rows.values_list("pk", flat=True)), field, target)
            rows.delete()


def _move_by_halves(rows: QuerySet[Model], ids: list[int], field: str, target: Model) -> None:
    """One clash among thousands of rows must not cost a statement for each of them."""
    if middle := len(ids) // 2:
        for half in ids[:middle], ids[middle:]:
            if not _move(rows.filter(pk__range=(half[0], half[-1])), field, target):
                _move_by_halves(rows, half, field, target)


def _move(rows: QuerySet[Model], field: str, target: Model) -> bool:
    try:
        with transaction.atomic():
            rows.update(**{field: target})
    except IntegrityError:
        return False
    return True
