from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.filters import PlaceFilterSet
from apps.api.renderers import GeoJsonRenderer, JsonRenderer
from apps.api.serializers.places import (
    PlaceBody,
    PlaceFeaturePageSerializer,
    PlaceFeatureSerializer,
    PlaceSerializer,
)
from apps.api.serializers.texts import without_echoed_texts
from apps.api.views.base import ItemView
from apps.api.views.sync import SyncedList
from apps.api.views.writes import address_of, author_of, refusing_twins, unchanged
from apps.catalog.models import Place
from apps.catalog.queries import place_by_id, published_places
from apps.imports.item_edits import add_place, change_place

JSON, GEOJSON = JsonRenderer.media_type, GeoJsonRenderer.media_type
NO_SUCH_PLACE = "No Place matches the given query."


def published_place(pk: int) -> Place:
    if not (place := place_by_id(published_places(), pk)):
        raise NotFound(NO_SUCH_PLACE)
    return place


class PlaceView(ItemView):
    queryset = published_places().prefetch_related("pictures")
    kind = "place"

    def get_renderers(self) -> list[Any]:
        is_read = self.request.method in ("GET", "HEAD")
        return [JsonRenderer(), GeoJsonRenderer()] if is_read else [JsonRenderer()]

    def get_serializer_class(self) -> Any:
        return PlaceFeatureSerializer if self.wants_geojson else PlaceSerializer

    @property
    def wants_geojson(self) -> bool:
        return isinstance(getattr(self.request, "accepted_renderer", None), GeoJsonRenderer)


class PlaceList(SyncedList, PlaceView):
    filterset_class = PlaceFilterSet

    @extend_schema(
        responses={(200, JSON): PlaceSerializer, (200, GEOJSON): PlaceFeaturePageSerializer}
    )
    def get(self, request: Request) -> Response:
        """The published places, by name."""
        response = self.list(request)
        if self.wants_geojson:
            features = response.data.pop("results")
            response.data |= {"type": "FeatureCollection", "features": features}
        return response

    @extend_schema(request=PlaceBody, responses={201: PlaceSerializer})
    def post(self, request: Request) -> Response:
        """Add a place. One that is already here gets 409, with its address in `Location`."""
        with refusing_twins(request):
            place = add_place(PlaceBody.of(request), author_of(request))
        return self.respond(place, status=201, headers={"Location": address_of(place, request)})


class PlaceDetail(PlaceView):
    @extend_schema(responses={(200, JSON): PlaceSerializer, (200, GEOJSON): PlaceFeatureSerializer})
    def get(self, request: Request, id: int) -> Response:
        return self.respond(published_place(id))

    @extend_schema(request=PlaceBody, responses=PlaceSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Change the fields that are sent. A draft is open only to keys that have written to it."""
        place, author = place_by_id(Place.objects.all(), id), author_of(request)
        if not (place and (place.is_published or author.has_edited(place))):
            raise NotFound(NO_SUCH_PLACE)
        values = PlaceBody.of(request)
        with refusing_twins(request), unchanged(request, lambda: self.get(request, id)):
            change_place(place, without_echoed_texts(values, place, request), author)
        return self.respond(place)
