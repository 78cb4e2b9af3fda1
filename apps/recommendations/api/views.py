from typing import Any

import django_filters
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.filters import SearchFilter
from rest_framework.request import Request
from rest_framework.response import Response

from apps.catalog.models import Place, Track
from apps.recommendations.answers import recommend
from apps.recommendations.api import serializers
from apps.tagging.profiles import Kind, load_profiles

PUBLISHED = Place.objects.filter(is_published=True)


class TaggedViewSet(viewsets.ReadOnlyModelViewSet[Any]):
    kind: Kind
    lookup_value_regex = "[0-9]{1,18}"
    filter_backends = [django_filters.rest_framework.DjangoFilterBackend, SearchFilter]

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        context = self.get_serializer_context()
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


class TrackViewSet(TaggedViewSet):
    """Every track. Only a cleared one has an `audio_url`."""

    kind = "track"
    queryset = Track.objects.with_credits()
    serializer_class = serializers.TrackSerializer
    filterset_class = TrackFilter
    search_fields = ["title", "musicians__name"]
