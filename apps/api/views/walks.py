from typing import IO, Any

from django.db.models import Prefetch, QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.exceptions import TooLarge
from apps.api.filters import WalkFilterSet
from apps.api.languages import in_callers_language
from apps.api.models import Scope
from apps.api.parsers import JsonParser, UploadParser
from apps.api.renderers import GeoJsonRenderer, JsonRenderer
from apps.api.serializers import guides as serializers
from apps.api.serializers.texts import without_echoed_texts
from apps.api.views.base import ApiView
from apps.api.views.sync import SyncedList
from apps.api.views.writes import unchanged
from apps.catalog.queries import published_places
from apps.core.texts import all_keys, stored_fields
from apps.guides import exports, gpx
from apps.guides.documents import WalkPlaylist, document_of
from apps.guides.itineraries import PASSING_M, Itinerary, checked_itinerary
from apps.guides.models import Stop, Walk
from apps.guides.models.walks import DEFAULT_VISIT_S
from apps.guides.playlists import playlist_along, public_itinerary
from apps.guides.stops import save_walk, stops_at
from apps.recommendations.options import DEFAULT_OPTIONS, RankingOptions

JSON, MULTIPART = JsonParser.media_type, UploadParser.media_type
WRITABLE = ("name", "description", "speed_km_h", *all_keys())


class M3uRenderer(JsonRenderer):
    """Only lets a caller ask for the format, which `exports` writes."""

    media_type = exports.FORMATS["m3u"].media_type
    format = "m3u"


class GpxParser(UploadParser):
    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        if int(parser_context["request"].META["CONTENT_LENGTH"]) > gpx.MAX_BYTES + 100_000:
            raise TooLarge(f"A GPX file may have at most {gpx.MAX_BYTES:,} bytes.")
        return super().parse(stream, media_type, parser_context)


PLAYLISTS = {
    (200, JSON): WalkPlaylist,
    (200, GeoJsonRenderer.media_type): OpenApiTypes.OBJECT,
    (200, M3uRenderer.media_type): OpenApiTypes.STR,
}


def published_walks() -> QuerySet[Walk]:
    return Walk.objects.filter(is_published=True)


class WalkView(ApiView):
    queryset = published_walks()
    parser_classes = [JsonParser, GpxParser]
    exported_by: tuple[str, ...] = ("GET", "HEAD")

    def get_renderers(self) -> list[Any]:
        others = [GeoJsonRenderer(), M3uRenderer()] * (self.request.method in self.exported_by)
        return [JsonRenderer(), *others]

    def read_into(self, walk: Walk, as_json: Any, as_upload: Any) -> Itinerary:
        """Change the walk as the body says, without saving it, and return its checked way."""
        is_upload = self.request.content_type.startswith(MULTIPART)
        sent = (as_upload if is_upload else as_json).of(self.request)
        sent = without_echoed_texts(sent, walk, self.request)
        for field in sent.keys() & WRITABLE:
            setattr(walk, field, sent[field])
        walk.mark_edited(sent)
        if file := sent.get("gpx"):
            walk.route = gpx.read_route(file.name, file)
            passing_m = sent.get("passing_m", PASSING_M)
            stops = gpx.stops_along(walk.route, passing_m, sent.get("visit_s", DEFAULT_VISIT_S))
        elif "stops" in sent:
            visits = [(s["place_id"], s.get("visit_s", DEFAULT_VISIT_S)) for s in sent["stops"]]
            walk.route, stops = [], stops_at(visits, published_places())
        else:
            return checked_itinerary(public_itinerary(walk).stops, walk.route, walk.speed_km_h)
        return checked_itinerary(stops, walk.route, walk.speed_km_h)

    def playlist(
        self, walk: Walk, itinerary: Itinerary, options: RankingOptions = DEFAULT_OPTIONS
    ) -> Any:
        origin = self.origin
        with in_callers_language(self.request):
            playlist = playlist_along(itinerary, options)
            document = document_of(walk, playlist, lambda track: origin + track.audio_path)
        suffix = self.request.accepted_renderer.format
        return Response(document) if suffix == "json" else exports.download(document, suffix)


class WalkList(SyncedList, WalkView):
    queryset = published_walks().prefetch_related(
        Prefetch("stops", Stop.objects.defer("place__description", "place__translations"))
    )
    serializer_class = serializers.WalkSummarySerializer
    filterset_class = WalkFilterSet
    exported_by = ()

    def get(self, request: Request) -> Response:
        """The published walks, by name."""
        return self.list(request)

    @extend_schema(
        request={JSON: serializers.WalkBody, MULTIPART: serializers.GpxWalkBody},
        responses={201: WalkPlaylist},
    )
    def post(self, request: Request) -> Response:
        """Add a published walk, from stops or from a GPX file."""
        walk = Walk()
        itinerary = self.read_into(walk, serializers.WalkBody, serializers.GpxWalkBody)
        save_walk(walk, itinerary.stops)
        response = self.playlist(walk, itinerary)
        response.status_code = 201
        response["Location"] = self.origin + reverse("walk-detail", args=[walk.pk])
        return response


class WalkDetail(WalkView):
    @extend_schema(parameters=[serializers.PlaylistQuery], responses=PLAYLISTS)
    def get(self, request: Request, id: int) -> HttpResponseBase:
        """The walk with its playlist, as JSON, GeoJSON or M3U."""
        walk = self.get_object()
        asked, itinerary = serializers.PlaylistQuery.of(request), public_itinerary(walk)
        if "speed_km_h" in asked:
            walk.speed_km_h = asked["speed_km_h"]
            itinerary = checked_itinerary(itinerary.stops, walk.route, walk.speed_km_h)
        return self.playlist(walk, itinerary, asked["options"])

    @extend_schema(
        request={JSON: serializers.WalkBody, MULTIPART: serializers.GpxWalkBody},
        responses=WalkPlaylist,
    )
    def patch(self, request: Request, id: int) -> Response:
        """Change the fields that are sent. `stops` or `gpx` replaces both stops and route."""
        sent = request.data  # Read before anything is locked. It may be any JSON value.
        with unchanged(request, lambda: self.get(request, id)):
            walk = get_object_or_404(published_walks().select_for_update(), pk=id)
            itinerary = self.read_into(walk, serializers.WalkBody, serializers.GpxWalkBody)
            if "stops" in sent or "gpx" in sent:
                save_walk(walk, itinerary.stops)
            else:  # Its stops at drafts stay.
                walk.save(update_fields=[*stored_fields(WRITABLE), "edited"])
        return self.playlist(walk, itinerary)


class AdHocPlaylist(WalkView):
    required_scope = Scope.READ
    exported_by = ("POST",)

    @extend_schema(
        parameters=[serializers.PlaylistRankingQuery],
        request={JSON: serializers.StopsBody, MULTIPART: serializers.GpxBody},
        responses=PLAYLISTS,
    )
    def post(self, request: Request) -> HttpResponseBase:
        """A playlist for your own stops or GPX file. Nothing of it is stored or logged."""
        options, walk = serializers.PlaylistRankingQuery.of(request)["options"], Walk(name="Walk")
        itinerary = self.read_into(walk, serializers.StopsBody, serializers.GpxBody)
        return self.playlist(walk, itinerary, options)
