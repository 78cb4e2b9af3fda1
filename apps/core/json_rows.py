"""Reading many rows that hold JSON."""

from typing import Any

import msgspec
from django.db.models import JSONField, QuerySet, TextField
from django.db.models.functions import Cast


def json_rows(queryset: QuerySet[Any], *names: str) -> list[tuple[Any, ...]]:
    """Do as `values_list`, but decode each JSON column in one go, which takes a third as long."""
    is_json = [isinstance(queryset.model._meta.get_field(name), JSONField) for name in names]
    selected = (Cast(n, TextField()) if json else n for n, json in zip(names, is_json, strict=True))
    if not (rows := list(queryset.values_list(*selected))):
        return []
    columns = (
        msgspec.json.decode(f"[{','.join(text or 'null' for text in column)}]") if json else column
        for column, json in zip(zip(*rows, strict=True), is_json, strict=True)
    )
    return list(zip(*columns, strict=True))
