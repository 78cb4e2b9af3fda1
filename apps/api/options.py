"""What each endpoint takes in its query string."""

from dataclasses import fields
from functools import lru_cache
from typing import Any

from rest_framework import serializers
from rest_framework.fields import empty
from rest_framework.request import Request

from apps.api.fields import (
    MAX_ID,
    BoxOption,
    GenresOption,
    IdField,
    IdsOption,
    LatitudeField,
    ListOption,
    LongitudeField,
    NumberField,
)
from apps.api.pagination import PageOptions
from apps.recommendations.models import Method
from apps.recommendations.options import EVEN, RankingOptions
from apps.recommendations.results import DEFAULT_LIMIT
from apps.search.models import Measure

MAX_LIMIT = 100
MAX_DURATION_S = 1_000_000
MAX_RADIUS_M = 50_000_000  # More than the way round the globe.
MAX_TEXT = 1000

_RANKING_OPTIONS = [field.name for field in fields(RankingOptions)]


class Options(serializers.Serializer[Any]):
    @classmethod
    def of(cls, request: Request) -> dict[str, Any]:
        sent = request.query_params
        return _reader(cls, frozenset(cls._declared_fields.keys() & sent)).run_validation(sent)


@lru_cache(maxsize=256)
def _reader(options: type[Options], sent: frozenset[str]) -> Options:
    """Validating keeps no state, and making a serializer costs more than a whole quick request."""
    reader = options()
    for name, field in list(reader.fields.items()):
        if not (name in sent or field.required or field.default is not empty):
            del reader.fields[name]
    return reader


def _limit(default: int = DEFAULT_LIMIT, most: int = MAX_LIMIT, of: str = "results") -> Any:
    help_text = f"The most {of} to give."
    return serializers.IntegerField(
        min_value=1, max_value=most, default=default, help_text=help_text
    )


def _text(help_text: str) -> Any:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_TEXT, help_text=help_text
    )


def _duration() -> Any:
    return NumberField(required=False, min_value=0, max_value=MAX_DURATION_S)


def _instrumental() -> Any:
    help_text = "Only tracks that are known to have no voice."
    return serializers.BooleanField(default=False, help_text=help_text)


def _tags(**kwargs: Any) -> Any:
    return ListOption(help_text="Tags in any of their languages, with commas between.", **kwargs)


class RankingQuery(Options):
    """Gathers what bears on the ranking under `options`."""

    limit = _limit(of="tracks")
    genres = GenresOption(required=False, help_text="Only these, with commas between.")
    lean = serializers.BooleanField(
        default=False, help_text="Favour the `genres`, but do not keep to them."
    )
    exclude = IdsOption(required=False, help_text="Tracks to leave out: ids with commas between.")
    min_duration_s = _duration()
    max_duration_s = _duration()
    playable = serializers.BooleanField(default=False, help_text="Only tracks with an `audio_url`.")
    instrumental = _instrumental()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("min_duration_s", 0) > attrs.get("max_duration_s", MAX_DURATION_S):
            raise serializers.ValidationError({"min_duration_s": "It is above max_duration_s."})
        options = RankingOptions(
            **{name: attrs.pop(name) for name in _RANKING_OPTIONS if name in attrs}
        )
        return attrs | {"options": options}


class RecommendationOptions(RankingQuery):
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


class NearbyOptions(RecommendationOptions):
    lat = LatitudeField()
    lon = LongitudeField()
    radius_m = NumberField(min_value=0, max_value=MAX_RADIUS_M, default=2000)
    places = _limit(5, 20, "places")
    limit = _limit(5, 25, "tracks for each place")


class MatchOptions(RankingQuery):
    tags = _tags()


class LimitOptions(Options):
    limit = _limit()


class SimilarOptions(LimitOptions):
    measure = serializers.ChoiceField(Measure.choices, default=Measure.BLENDED)

    def validate_measure(self, measure: str) -> Measure:
        return Measure(measure)


class PlaceOptions(PageOptions, Options):
    search = _text("Parts of a name or a city.")
    city = _text("The whole name.")
    country = _text("A code, such as DE.")
    kind = _text("Such as church.")
    tags = _tags(required=False)
    bbox = BoxOption(required=False, allow_blank=True, help_text="west,south,east,north")


class TrackOptions(PageOptions, Options):
    search = _text("A title, a musician, a genre or words from the game. Best first.")
    genre = _text("A genre's name.")
    musician = IdField(required=False, help_text="A musician's id.")
    tags = _tags(required=False)
    playable = serializers.BooleanField(default=False, help_text="Only tracks with an `audio_url`.")
    instrumental = _instrumental()


class MusicianOptions(PageOptions, Options):
    search = _text("Parts of a name.")
