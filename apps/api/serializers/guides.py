"""Walks and bundles. A playlist is `guides.documents.WalkPlaylist`, as in a bundle's manifest."""

from datetime import UTC
from typing import Any

from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.api.fields import IdField, LineField, MetresField, NumberField, PathField
from apps.api.serializers.base import MAX_PROSE, Body, Query
from apps.api.serializers.queries import RecommendationQuery
from apps.api.serializers.texts import TranslatedBody, TranslationsField, local_text
from apps.guides.bundles import delivery
from apps.guides.bundles.availability import Status
from apps.guides.gpx import MAX_PASSING_M, MIN_PASSING_M
from apps.guides.itineraries import MAX_STOPS, PASSING_M
from apps.guides.models import Bundle, Walk
from apps.guides.models.walks import DEFAULT_VISIT_S, MAX_SPEED_KM_H, MAX_VISIT_S, MIN_SPEED_KM_H
from apps.guides.playlists import public_itinerary


def _speed() -> NumberField:
    return NumberField(min_value=MIN_SPEED_KM_H, max_value=MAX_SPEED_KM_H, required=False)


def _visit() -> serializers.IntegerField:
    help_text = f"How long a visit takes: {DEFAULT_VISIT_S} unless given. With 0, one passes by."
    return serializers.IntegerField(
        min_value=0, max_value=MAX_VISIT_S, required=False, help_text=help_text
    )


class PlaylistRankingQuery(RecommendationQuery):
    """A playlist is always `curated` and playable, and as long as its walk."""

    limit = method = playable = seed = None  # type: ignore[assignment]


class PlaylistQuery(PlaylistRankingQuery):
    speed_km_h = _speed()


class DownloadQuery(Query):
    version = IdField(required=False, help_text="Refuse any other, so a resumed download is whole.")


class StopBody(Body):
    place_id = IdField()
    visit_s = _visit()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "place_id" not in attrs:  # PATCH makes nested fields optional too.
            raise serializers.ValidationError({"place_id": "This field is required."})
        return attrs


class PaceBody(Body):
    name = LineField(max_length=300, required=False)
    speed_km_h = _speed()


class StopsBody(PaceBody):
    stops = serializers.ListField(child=StopBody(), min_length=1, max_length=MAX_STOPS)


class GpxBody(PaceBody):
    gpx = serializers.FileField(help_text="The published places that it passes become stops.")
    passing_m = NumberField(
        min_value=MIN_PASSING_M,
        max_value=MAX_PASSING_M,
        required=False,
        help_text=f"How near to the route a place must be: {PASSING_M} unless given.",
    )
    visit_s = _visit()


class NamedBody(TranslatedBody):
    name = LineField(max_length=300)
    description = serializers.CharField(max_length=MAX_PROSE, required=False, allow_blank=True)


class WalkBody(NamedBody, StopsBody):
    translations = TranslationsField(required=False)


class GpxWalkBody(NamedBody, GpxBody):
    pass


class BundleBody(Body):
    walk_id = IdField(required=False, help_text="Give this or `city`.")
    city = LineField(max_length=200, required=False)
    country = serializers.RegexField(
        "^[A-Za-z]{2}$", required=False, help_text="A code, if several countries have such a city."
    )


class WalkSummarySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="walk.pk")
    name, description = local_text("name", "walk."), local_text("description", "walk.")
    translations = TranslationsField(source="walk.translations")
    url = PathField()
    page_url = PathField(source="walk.get_absolute_url")
    place_ids = serializers.ListField(child=serializers.IntegerField())
    distance_m = MetresField()
    duration_s = serializers.FloatField()

    def to_representation(self, walk: Walk) -> dict[str, Any]:
        itinerary = public_itinerary(walk)
        return super().to_representation(
            {
                "walk": walk,
                "url": reverse("walk-detail", args=[walk.pk]),
                "place_ids": [stop.place_id for stop in itinerary.stops],
                "distance_m": itinerary.distance_m,
                "duration_s": round(itinerary.duration_s, 1),
            }
        )


class BundleFileSerializer(serializers.Serializer[Bundle]):
    url = serializers.SerializerMethodField(help_text="It needs your key, and takes `Range`.")
    version = serializers.IntegerField()
    size_bytes = serializers.IntegerField()
    sha256 = serializers.CharField()
    built_at = serializers.DateTimeField(default_timezone=UTC)
    expires_on = serializers.DateField(help_text="The last day on which it may be played.")

    @extend_schema_field(OpenApiTypes.URI)
    def get_url(self, bundle: Bundle) -> str:
        path = reverse("bundle-detail", args=[bundle.pk])
        return f"{self.context['origin']}{path}download/?version={bundle.version}"


class OfflineBundleSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="bundle.pk")
    url = PathField()
    kind = serializers.ChoiceField(["walk", "city"], source="bundle.kind")
    name = serializers.CharField(source="bundle.local_name")
    walk_id = serializers.IntegerField(source="bundle.walk_id", allow_null=True)
    country = serializers.CharField(source="bundle.country")
    status = serializers.ChoiceField([status.value for status in Status])
    reason = serializers.CharField(allow_null=True, help_text="Why it is not ready.")
    download = BundleFileSerializer(allow_null=True, help_text="Null unless it is ready.")

    def to_representation(self, bundle: Bundle) -> dict[str, Any]:
        status, reason = delivery.inspect(bundle)
        return super().to_representation(
            {
                "bundle": bundle,
                "url": reverse("bundle-detail", args=[bundle.pk]),
                "status": status.value,
                "reason": reason,
                "download": bundle if status == Status.READY else None,
            }
        )
