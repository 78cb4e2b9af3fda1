from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.views import ChangeList

from apps.core.admin import ModelAdmin

FEW = 200


def ids_if_few(rows: QuerySet[Any]) -> list[int] | None:
    """Return the rows' ids, or None as soon as they prove to be many."""
    ids = list(rows.order_by().values_list("pk", flat=True)[: FEW + 1])
    return ids if len(ids) <= FEW else None


class NarrowingChangeList(ChangeList):
    """Passes through a large table once for a filter or search that few rows match.

    Otherwise it takes one pass to count them, and a slower one, in the list's order, to find them.
    """

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        matching = super().get_queryset(request, exclude_parameters)
        is_narrowed = self.query or self.get_filters_params()
        if not is_narrowed or (ids := ids_if_few(matching)) is None:
            return matching
        few = self.root_queryset.filter(pk__in=ids).order_by(
            *self.get_ordering(request, self.root_queryset)
        )
        return self.apply_select_related(few)


class NarrowingAdmin(ModelAdmin):
    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return NarrowingChangeList
