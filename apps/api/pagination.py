from typing import Any, NamedTuple

from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from apps.api.fields import MAX_ID


class Pagination(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class PageOptions(serializers.Serializer[Any]):
    page = serializers.IntegerField(min_value=1, max_value=MAX_ID, default=1)
    page_size = serializers.IntegerField(
        min_value=1,
        max_value=MAX_ID,
        default=Pagination.page_size,
        help_text=f"A page holds at most {Pagination.max_page_size}, whatever is asked.",
    )


class Paged(NamedTuple):
    items: list[Any]
    links: tuple[int, str | None, str | None]  # The first members of `shapes.Page`.


def paginate(request: Request, everything: Any) -> Paged:
    pages = Pagination()
    items: list[Any] = pages.paginate_queryset(everything, request) or []
    assert pages.page is not None
    links = pages.page.paginator.count, pages.get_next_link(), pages.get_previous_link()
    return Paged(items, links)
