from typing import Any

import django_filters
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.filters import SearchFilter
from rest_framework.request import Request
from rest_framework.response import Response

from apps.catalog.models import Place, Track
from apps.recommendations.answers import recommend
from apps.recommendations.api import serializers
from apps.recommendations.similarity.answers import search, similar_tracks, tracks_in_order
from apps.tagging.profiles import Kind, load_profiles

PUBLISHED = Place.objects.filter(is_published=True)


class TaggedViewSet(viewsets.ReadOnlyModelViewSet[Any]):
    kind: Kind
    lookup_value_regex = "[0-9]{1,18}"
    filter_backends = [django_filters.rest_framework.DjangoFilterBackend, SearchFilter]

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        context = dict(self.get_serializer_context())
        if args:
            items = args[0] if kwargs.get("many") else args
            context["profiles"] = load_profiles(self.kind, [item.pk for item in items])
        return super().get_serializer(*args, **kwargs | {"context": context})


class PlaceFilter(django_filters.FilterSet):
    city = django_filters.CharFilter(lookup_expr="iexact")
    country = django_filters.CharFilter(lookup_expr="iexact")
    kind = django_filters.CharFilter(lookup_expr="iexact")


class PlaceViewSet(TaggedViewSet):
    """The published places."""

    kind = "place"
    queryset = PUBLISHED.prefetch_related("pictures")
    serializer_class = serializers.PlaceSerializer
    filterset_class = PlaceFilter
    search_fields = ["name", "city"]

    @extend_schema(
        parameters=[serializers.QuestionSerializer], responses=serializers.AnswerSerializer
    )
    @action(detail=True)
    def recommendations(self, request: Request, pk: str) -> Response:
        """The music for this place, best first, with reasons."""
        question = serializers.QuestionSerializer(data=request.query_params)
        question.is_valid(raise_exception=True)
        answer = recommend(get_object_or_404(PUBLISHED, pk=pk), **question.validated_data)
        return Response(serializers.AnswerSerializer(answer, context={"request": request}).data)


class TrackFilter(django_filters.FilterSet):
    genre = django_filters.CharFilter("genre__name", lookup_expr="iexact")


SEARCH = OpenApiParameter(
    "search", description="A title, a musician, a genre or words from the game. Best first."
)


@extend_schema_view(list=extend_schema(parameters=[SEARCH]))
class TrackViewSet(TaggedViewSet):
    """Every track. Only a cleared one has an `audio_url`."""

    kind = "track"
    queryset = Track.objects.with_credits()
    serializer_class = serializers.TrackSerializer
    filterset_class = TrackFilter
    filter_backends = [django_filters.rest_framework.DjangoFilterBackend]

    def paginate_queryset(self, queryset: Any) -> Any:
        """A search's results are paged as ids, being too many to hand to the database."""
        if not (text := self.request.query_params.get("search", "").strip()):
            return super().paginate_queryset(queryset)
        track_ids = search(text).track_ids
        if queryset.query.has_filters():
            allowed = set(queryset.order_by().values_list("pk", flat=True))
            track_ids = [pk for pk in track_ids if pk in allowed]
        return tracks_in_order(super().paginate_queryset(track_ids) or [])

    @extend_schema(
        parameters=[serializers.SimilarQuestionSerializer],
        responses=serializers.SimilarTracksSerializer,
    )
    @action(detail=True)
    def similar(self, request: Request, pk: str) -> Response:
        """The tracks most like this one, by the game's words and, where those are few, by audio."""
        question = serializers.SimilarQuestionSerializer(data=request.query_params)
        question.is_valid(raise_exception=True)
        answer = similar_tracks(get_object_or_404(Track, pk=pk), **question.validated_data)
        reply = serializers.SimilarTracksSerializer(answer, context={"request": request})
        return Response(reply.data)
