"""Moving every row that points at one item to another, whichever app the row belongs to."""

from django.db import IntegrityError, transaction
from django.db.models import ForeignObjectRel, Model, QuerySet


def repoint(source: Model, target: Model) -> None:
    """Where a unique constraint shows that the target already has such a row, its own stays."""
    for relation in source._meta.get_fields(include_hidden=True):
        # A many-to-many relation also shows here as its table's own foreign key.
        if not isinstance(relation, ForeignObjectRel) or relation.many_to_many:
            continue
        field = relation.field.name
        rows = relation.field.model._default_manager.filter(**{field: source})
        if not _move(rows, field, target):
            for pk in list(rows.values_list("pk", flat=True)):
                _move(rows.filter(pk=pk), field, target)
            rows.delete()


def _move(rows: QuerySet[Model], field: str, target: Model) -> bool:
    try:
        with transaction.atomic():
            rows.update(**{field: target})
    except IntegrityError:
        return False
    return True
