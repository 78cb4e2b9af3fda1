"""Music for a place or a mood, and where a track leads."""

from django.db.models import prefetch_related_objects
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.serializers.music import AnswerSerializer, SimilarTracksSerializer
from apps.api.serializers.places import SuitedPlacesSerializer
from apps.api.serializers.queries import (
    LimitQuery,
    MatchQuery,
    RecommendationQuery,
    SimilarQuery,
)
from apps.api.tag_words import Wording
from apps.api.views.base import ApiView
from apps.api.views.places import published_place
from apps.catalog.models import Track
from apps.recommendations.results import match, match_text, recommend
from apps.recommendations.track_places import places_for
from apps.search.results import similar_tracks


class Recommendations(ApiView):
    serializer_class = AnswerSerializer

    @extend_schema(parameters=[RecommendationQuery])
    def get(self, request: Request, id: int) -> Response:
        """The music for this place, best first, with reasons."""
        return self.respond(recommend(published_place(id), **RecommendationQuery.of(request)))


class Match(ApiView):
    serializer_class = AnswerSerializer

    @extend_schema(parameters=[MatchQuery])
    def get(self, request: Request) -> Response:
        """The music for a list of tags or for a description, best first."""
        asked = MatchQuery.of(request)
        if "text" in asked:
            return self.respond(match_text(**asked))
        return self.respond(match(Wording(request).read(asked.pop("tags")), **asked))


class SimilarTracks(ApiView):
    queryset = Track.objects.all()
    serializer_class = SimilarTracksSerializer

    @extend_schema(parameters=[SimilarQuery])
    def get(self, request: Request, id: int) -> Response:
        """The tracks most like this one, by the game's words and, where those are few, by audio."""
        return self.respond(similar_tracks(self.get_object(), **SimilarQuery.of(request)))


class PlacesForTrack(ApiView):
    queryset = Track.objects.all()
    serializer_class = SuitedPlacesSerializer

    @extend_schema(parameters=[LimitQuery])
    def get(self, request: Request, id: int) -> Response:
        """The places that this track suits, best first, with reasons."""
        found = places_for(self.get_object(), **LimitQuery.of(request))
        places = [suited.place for suited in found.results]
        prefetch_related_objects(places, "pictures")
        Wording(request).prefetch("place", places)
        for place, score, reasons in found.results:
            vars(place).update(score=score, reasons=reasons)  # As annotations would be.
        return self.respond({"results": places, "missing": found.missing})
