"""What the endpoints for walks and bundles take."""

from typing import Any

from rest_framework import serializers

from apps.api.bodies import MAX_PROSE, Body
from apps.api.fields import IdField, LineField, NumberField
from apps.api.options import MAX_TEXT, Options, RecommendationOptions
from apps.api.pagination import PageOptions
from apps.guides.gpx import MAX_PASSING_M, MIN_PASSING_M
from apps.guides.itineraries import MAX_STOPS, PASSING_M
from apps.guides.models.walks import DEFAULT_VISIT_S, MAX_SPEED_KM_H, MAX_VISIT_S, MIN_SPEED_KM_H


def _speed() -> NumberField:
    return NumberField(min_value=MIN_SPEED_KM_H, max_value=MAX_SPEED_KM_H, required=False)


def _visit() -> serializers.IntegerField:
    help_text = f"How long a visit takes: {DEFAULT_VISIT_S} unless given. With 0, one passes by."
    return serializers.IntegerField(
        min_value=0, max_value=MAX_VISIT_S, required=False, help_text=help_text
    )


class ListOptions(PageOptions, Options):
    search = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_TEXT, help_text="Parts of a name."
    )


class PlaylistRankingOptions(RecommendationOptions):
    """A playlist is always `curated` and playable, and as long as its walk."""

    limit = method = playable = seed = None  # type: ignore[assignment]


class PlaylistOptions(PlaylistRankingOptions):
    speed_km_h = _speed()


class DownloadOptions(Options):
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


class NamedBody(Body):
    name = LineField(max_length=300)
    description = serializers.CharField(max_length=MAX_PROSE, required=False, allow_blank=True)


class WalkBody(NamedBody, StopsBody):
    pass


class GpxWalkBody(NamedBody, GpxBody):
    pass


class BundleBody(Body):
    walk_id = IdField(required=False, help_text="Give this or `city`.")
    city = LineField(max_length=200, required=False)
    country = serializers.RegexField(
        "^[A-Za-z]{2}$", required=False, help_text="A code, if several countries have such a city."
    )
