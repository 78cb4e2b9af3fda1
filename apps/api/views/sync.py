"""Lists that take `updated_since`."""

from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api import updates
from apps.api.pagination import Pagination
from apps.api.serializers.sync import RemovalSerializer, SyncQuery, in_iso
from apps.api.views.base import ApiView
from apps.core.identity import public_url


class SyncedList(ListModelMixin, ApiView):
    filterset_class: Any

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if "source_id" in request.query_params.keys() - self.filterset_class.base_filters.keys():
            raise ValidationError({"source_id": ["Only places have one."]})
        if "updated_since" not in request.query_params:
            return super().list(request)
        return Response(self._changes(SyncQuery.of(request)))

    def _changes(self, asked: dict[str, Any]) -> dict[str, Any]:
        """Pages go by id and not by number, so that an edit meanwhile moves nothing past them."""
        synced_at = asked.get("synced_at") or updates.now()  # Before anything is read.
        changed = updates.Updates(self.get_queryset().model, asked["updated_since"])
        listed = self.filter_queryset(self.get_queryset())
        candidates = {pk for pk in changed.maybe_removed() if pk > asked["after"]}
        removed = candidates.difference(listed.among(candidates).ids)
        if not changed.concern_all:
            listed = listed.among(changed.ids)

        size = min(asked["page_size"], Pagination.max_page_size)
        end = size * asked["page"]
        ids = sorted({*listed.ids_after(asked["after"], end + 1), *removed})
        page = ids[end - size : end]
        items = listed.read([pk for pk in page if pk not in removed])
        removals = changed.removals(pk for pk in page if pk in removed)
        return {
            "count": len(listed),
            "next": self._link(page[-1], in_iso(synced_at)) if len(ids) > end else None,
            "previous": None,
            "results": self.get_serializer(items, many=True).data,
            "removed": RemovalSerializer(removals, many=True).data,
            "is_whole": changed.concern_all,
            "synced_at": in_iso(synced_at),
        }

    def _link(self, after: int, synced_at: str) -> str:
        query = self.request.query_params.copy()
        query.pop("page", None)
        query["after"], query["synced_at"] = str(after), synced_at
        return public_url(self.request, f"{self.request.path}?{query.urlencode()}")
