"""Music for a place, a position or a mood, and where a track leads."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec.structs import asdict
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.api import options
from apps.api.shapes import music as shapes
from apps.api.shapes.common import origin_of
from apps.api.shapes.places import Place, SuitedPlace, SuitedPlaces
from apps.api.tag_words import Wording
from apps.api.views.places import published_place
from apps.catalog.models import Track
from apps.recommendations.nearby import nearby
from apps.recommendations.results import match, recommend
from apps.recommendations.track_places import places_for
from apps.search.results import similar_tracks


class Nearby(APIView):
    @extend_schema(parameters=[options.NearbyOptions], responses=shapes.Nearby)
    def get(self, request: Request) -> Response:
        """The nearest places, with their music. The position is neither stored nor logged."""
        asked, origin = options.NearbyOptions.of(request), origin_of(request)
        found = nearby(asked.pop("lat"), asked.pop("lon"), **asked)
        places = [shapes.NearPlace.of(place, origin) for place in found.results]
        return Response(shapes.Nearby(asked["method"], places, found.missing))


class Recommendations(APIView):
    @extend_schema(parameters=[options.RecommendationOptions], responses=shapes.Answer)
    def get(self, request: Request, id: int) -> Response:
        """The music for this place, best first, with reasons."""
        answer = recommend(published_place(id), **options.RecommendationOptions.of(request))
        return Response(shapes.Answer.of(answer, origin_of(request)))


class Match(APIView):
    @extend_schema(parameters=[options.MatchOptions], responses=shapes.Answer)
    def get(self, request: Request) -> Response:
        """The music for a list of tags, best first."""
        asked = options.MatchOptions.of(request)
        answer = match(Wording(request).read(asked.pop("tags")), **asked)
        return Response(shapes.Answer.of(answer, origin_of(request)))


class SimilarTracks(APIView):
    @extend_schema(parameters=[options.SimilarOptions], responses=shapes.SimilarTracks)
    def get(self, request: Request, id: int) -> Response:
        """The tracks most like this one, by the game's words and, where those are few, by audio."""
        track = get_object_or_404(Track, pk=id)
        answer = similar_tracks(track, **options.SimilarOptions.of(request))
        return Response(shapes.SimilarTracks.of(answer, origin_of(request)))


class PlacesForTrack(APIView):
    @extend_schema(parameters=[options.LimitOptions], responses=SuitedPlaces)
    def get(self, request: Request, id: int) -> Response:
        """The places that this track suits, best first, with reasons."""
        found = places_for(get_object_or_404(Track, pk=id), **options.LimitOptions.of(request))
        places = Place.many([suited.place for suited in found.results], request)
        results = [
            SuitedPlace(**asdict(place), score=suited.score, reasons=suited.reasons)
            for place, suited in zip(places, found.results, strict=True)
        ]
        return Response(SuitedPlaces(results, found.missing))
