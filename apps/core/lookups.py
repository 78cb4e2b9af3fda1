"""Conditions that Django's own lookups lack."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from django.db.models import BooleanField, Case, F, Func, Q, QuerySet, Value, When

MOST_ORDERED = 100


class Among(Func):
    """As `field__in=ids`, but in one parameter, so that no number of ids passes SQLite's limit."""

    output_field = BooleanField()

    def __init__(self, field: str, ids: Iterable[int]) -> None:
        super().__init__(F(field))
        self.ids = msgspec.json.encode(list(ids)).decode()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "%(expressions)s IN (SELECT value FROM json_each(%%s))"
        sql, params = self.as_sql(compiler, connection, template=template)
        return sql, (*params, self.ids)

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        # An array that a function makes from text would be parsed anew for every row.
        template = "%(expressions)s = ANY(%%s::bigint[])"
        sql, params = self.as_sql(compiler, connection, template=template)
        return sql, (*params, f"{{{self.ids[1:-1]}}}")


def in_order(rows: QuerySet[Any], ids: Sequence[int]) -> QuerySet[Any]:
    """Return the rows that have these ids. The first few keep this order, and the rest follow."""
    if not ids:
        return rows.none()
    places = (When(pk=pk, then=number) for number, pk in enumerate(ids[:MOST_ORDERED]))
    return rows.filter(Among("pk", ids)).order_by(Case(*places, default=Value(MOST_ORDERED)), "pk")


def in_any_range(field: str, ranges: Iterable[tuple[float, float]]) -> Q:
    within = Q()
    for bounds in ranges:
        within |= Q(**{f"{field}__range": bounds})
    return within
