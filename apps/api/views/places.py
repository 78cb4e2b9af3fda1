from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.api import filters
from apps.api.bodies import PlaceBody
from apps.api.options import PlaceOptions
from apps.api.pagination import paginate
from apps.api.renderers import GeoJsonRenderer, JsonRenderer
from apps.api.shapes import places as shapes
from apps.api.tag_words import Wording
from apps.api.views.mixins import author_of, created, refusing_twins, unchanged, values_of
from apps.catalog.models import Place
from apps.catalog.queries import place_by_id, published_places
from apps.imports.item_edits import add_place, change_place

JSON, GEOJSON = JsonRenderer.media_type, GeoJsonRenderer.media_type
NO_SUCH_PLACE = "No Place matches the given query."


def published_place(pk: int) -> Place:
    if not (place := place_by_id(published_places(), pk)):
        raise NotFound(NO_SUCH_PLACE)
    return place


class PlaceView(APIView):
    def get_renderers(self) -> list[Any]:
        is_read = self.request.method in ("GET", "HEAD")
        return [JsonRenderer(), GeoJsonRenderer()] if is_read else [JsonRenderer()]

    @property
    def wants_geojson(self) -> bool:
        return isinstance(self.request.accepted_renderer, GeoJsonRenderer)


class PlaceList(PlaceView):
    @extend_schema(
        operation_id="places_list",
        parameters=[PlaceOptions],
        responses={(200, JSON): shapes.PlacePage, (200, GEOJSON): shapes.PlaceFeaturePage},
    )
    def get(self, request: Request) -> Response:
        """The published places, by name."""
        options = PlaceOptions.of(request)
        tags = Wording(request).read(options["tags"]) if "tags" in options else []
        ids, links = paginate(request, filters.place_ids(options, tags))
        places = shapes.Place.many(list(published_places().filter(pk__in=ids)), request)
        if self.wants_geojson:
            features = list(map(shapes.PlaceFeature.of, places))
            return Response(shapes.PlaceFeaturePage(*links, "FeatureCollection", features))
        return Response(shapes.PlacePage(*links, places))

    @extend_schema(request=PlaceBody, responses={201: shapes.Place})
    def post(self, request: Request) -> Response:
        """Add a place. One that is already here gets 409, with its address in `Location`."""
        with refusing_twins(request):
            place = add_place(values_of(PlaceBody, request), author_of(request))
        return created(request, place, shapes.Place.many([place], request)[0])


class PlaceDetail(PlaceView):
    @extend_schema(responses={(200, JSON): shapes.Place, (200, GEOJSON): shapes.PlaceFeature})
    def get(self, request: Request, id: int) -> Response:
        (place,) = shapes.Place.many([published_place(id)], request)
        return Response(shapes.PlaceFeature.of(place) if self.wants_geojson else place)

    @extend_schema(request=PlaceBody, responses=shapes.Place)
    def patch(self, request: Request, id: int) -> Response:
        """Change the fields that are sent. A draft is open only to keys that have written to it."""
        place, author = place_by_id(Place.objects.all(), id), author_of(request)
        if not (place and (place.is_published or author.has_edited(place))):
            raise NotFound(NO_SUCH_PLACE)
        values = values_of(PlaceBody, request)
        with refusing_twins(request), unchanged(request, lambda: self.get(request, id)):
            change_place(place, values, author)
        return Response(shapes.Place.many([place], request)[0])
