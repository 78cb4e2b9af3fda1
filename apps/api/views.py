from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api import serializers
from apps.catalog.models import Genre, Place, Track
from apps.catalog.names import fold
from apps.recommendations.answers import recommend
from apps.recommendations.similarity.answers import search, similar_tracks, tracks_in_order
from apps.tagging.profiles import Kind, load_profiles

PUBLISHED = Place.objects.filter(is_published=True)


class TaggedViewSet(viewsets.ReadOnlyModelViewSet[Any]):
    kind: Kind
    lookup_value_regex = "[0-9]{1,18}"
    filter_backends = [django_filters.rest_framework.DjangoFilterBackend]

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        context = dict(self.get_serializer_context())
        if args:
            items = args[0] if kwargs.get("many") else args
            context["profiles"] = load_profiles(self.kind, [item.pk for item in items])
        return super().get_serializer(*args, **kwargs | {"context": context})


class PlaceFilter(django_filters.FilterSet):
    city = django_filters.CharFilter(method="spelt_like")
    country = django_filters.CharFilter(lookup_expr="iexact")
    kind = django_filters.CharFilter(method="spelt_like")

    def spelt_like(self, places: QuerySet[Place], field: str, text: str) -> QuerySet[Place]:
        """SQLite heeds accents, and ignores case only in ASCII."""
        spellings, wanted = places.order_by().values_list(field, flat=True).distinct(), fold(text)
        return places.filter(**{f"{field}__in": [one for one in spellings if fold(one) == wanted]})


PLACE_SEARCH = OpenApiParameter("search", description="Parts of a name or a city.")


@extend_schema_view(list=extend_schema(parameters=[PLACE_SEARCH]))
class PlaceViewSet(TaggedViewSet):
    """The published places."""

    kind = "place"
    queryset = PUBLISHED.prefetch_related("pictures")
    serializer_class = serializers.PlaceSerializer
    filterset_class = PlaceFilter

    def paginate_queryset(self, queryset: Any) -> Any:
        """Search by folded names, which the database does not hold."""
        if not (words := fold(self.request.query_params.get("search", "")).split()):
            return super().paginate_queryset(queryset)
        place_ids = [
            pk
            for pk, name, city in queryset.values_list("pk", "name", "city")
            if all(map(fold(f"{name} {city}").__contains__, words))
        ]
        return list(queryset.filter(pk__in=super().paginate_queryset(place_ids)))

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
    genre = django_filters.CharFilter(method="in_genre")

    def in_genre(self, tracks: QuerySet[Track], field: str, text: str) -> QuerySet[Track]:
        key = Genre(name=text).key
        return tracks.filter(genre__in=[genre for genre in Genre.objects.all() if genre.key == key])


TRACK_SEARCH = OpenApiParameter(
    "search", description="A title, a musician, a genre or words from the game. Best first."
)


@extend_schema_view(list=extend_schema(parameters=[TRACK_SEARCH]))
class TrackViewSet(TaggedViewSet):
    """Every track. Only a cleared one has an `audio_url`."""

    kind = "track"
    queryset = Track.objects.with_credits()
    serializer_class = serializers.TrackSerializer
    filterset_class = TrackFilter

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
