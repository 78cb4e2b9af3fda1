"""The query strings of the endpoints that rank. Those of the plain lists are in `filters`."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers

from apps.api.fields import (
    MAX_ID,
    GenresOption,
    IdsOption,
    LatitudeField,
    ListOption,
    LongitudeField,
    NumberField,
)
from apps.api.serializers.base import Query
from apps.recommendations.models import Method
from apps.recommendations.options import EVEN, RankingOptions
from apps.recommendations.results import DEFAULT_LIMIT
from apps.search.models import Measure
from apps.search.results import MAX_QUERY_CHARACTERS

MAX_LIMIT = 100
MAX_DURATION_S = 1_000_000
MAX_RADIUS_M = 50_000_000  # More than the way round the globe.

PLAYABLE = "Only tracks with an `audio_url`."
INSTRUMENTAL = "Only tracks that are known to have no voice."
TAGS = "Tags in any of their languages, with commas between."
TEXT = "In place of `tags`: moods, genres and instruments in free words, such as `calm piano`."

_RANKING_OPTIONS = [field.name for field in fields(RankingOptions)]


def _limit(default: int = DEFAULT_LIMIT, most: int = MAX_LIMIT, of: str = "results") -> Any:
    help_text = f"The most {of} to give."
    return serializers.IntegerField(
        min_value=1, max_value=most, default=default, help_text=help_text
    )


def _duration() -> Any:
    return NumberField(required=False, min_value=0, max_value=MAX_DURATION_S)


class RankingQuery(Query):
    """Gathers what bears on the ranking under `options`."""

    limit = _limit(of="tracks")
    genres = GenresOption(required=False, help_text="Only these, with commas between.")
    lean = serializers.BooleanField(
        default=False, help_text="Favour the `genres`, but do not keep to them."
    )
    exclude = IdsOption(required=False, help_text="Tracks to leave out: ids with commas between.")
    min_duration_s = _duration()
    max_duration_s = _duration()
    playable = serializers.BooleanField(default=False, help_text=PLAYABLE)
    instrumental = serializers.BooleanField(default=False, help_text=INSTRUMENTAL)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("min_duration_s", 0) > attrs.get("max_duration_s", MAX_DURATION_S):
            raise serializers.ValidationError({"min_duration_s": "It is above max_duration_s."})
        options = RankingOptions(
            **{name: attrs.pop(name) for name in _RANKING_OPTIONS if name in attrs}
        )
        return attrs | {"options": options}


class RecommendationQuery(RankingQuery):
    method = serializers.ChoiceField(Method.choices, default=Method.CURATED)
    balance = NumberField(
        min_value=0,
        max_value=1,
        default=EVEN,
        help_text="For `curated` and `combined`: from 0, feeling (tags) alone, to 1, facts alone.",
    )
    seed = serializers.IntegerField(
        min_value=-MAX_ID, max_value=MAX_ID, default=0, help_text="Changes `genre`'s order."
    )

    def validate_method(self, method: str) -> Method:
        return Method(method)


class NearbyQuery(RecommendationQuery):
    lat = LatitudeField()
    lon = LongitudeField()
    radius_m = NumberField(min_value=0, max_value=MAX_RADIUS_M, default=2000)
    places = _limit(5, 20, "places")
    limit = _limit(5, 25, "tracks for each place")


class MatchQuery(RankingQuery):
    tags = ListOption(required=False, help_text=TAGS)
    text = serializers.CharField(required=False, max_length=MAX_QUERY_CHARACTERS, help_text=TEXT)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("tags" in attrs) == ("text" in attrs):
            raise serializers.ValidationError({"tags": "Give either `tags` or `text`."})
        return super().validate(attrs)


class LimitQuery(Query):
    limit = _limit()


class SimilarQuery(LimitQuery):
    measure = serializers.ChoiceField(Measure.choices, default=Measure.BLENDED)

    def validate_measure(self, measure: str) -> Measure:
        return Measure(measure)
