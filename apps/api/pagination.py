from typing import Any
from urllib.parse import urlsplit

from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from apps.api.fields import MAX_ID
from apps.api.serializers.base import Query
from apps.core.identity import public_url


class Pagination(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        PageQuery.of(request)  # DRF would pass over a bad size, and call a bad page missing.
        return super().paginate_queryset(queryset, request, view)

    def get_next_link(self) -> str | None:
        return self._public(super().get_next_link())

    def get_previous_link(self) -> str | None:
        return self._public(super().get_previous_link())

    def _public(self, link: str | None) -> str | None:
        assert self.request
        path = link and urlsplit(link)._replace(scheme="", netloc="").geturl()
        return path and public_url(self.request, path)

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        """DRF's own is for OpenAPI 3.0, and calls the links optional."""
        link = {"type": ["string", "null"], "format": "uri"}
        members = {"count": {"type": "integer"}, "next": link, "previous": link, "results": schema}
        return {"type": "object", "required": list(members), "properties": members}


class PageQuery(Query):
    page = serializers.IntegerField(min_value=1, max_value=MAX_ID, default=1)
    page_size = serializers.IntegerField(
        min_value=1,
        max_value=MAX_ID,
        default=Pagination.page_size,
        help_text=f"A page holds at most {Pagination.max_page_size}, whatever is asked.",
    )
