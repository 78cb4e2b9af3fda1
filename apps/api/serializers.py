from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.catalog import lookup
from apps.catalog.models import Credit, Genre, Picture, Place, Track
from apps.catalog.sheets import CellError
from apps.game.categories import Category
from apps.recommendations.answers import DEFAULT_LIMIT
from apps.recommendations.models import Measure, Method

MAX_LIMIT = 100


@extend_schema_field({"type": "string", "format": "uri"})
class AbsoluteUrlField(serializers.ReadOnlyField):
    def to_representation(self, path: str) -> str:
        return self.context["request"].build_absolute_uri(path)


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class TagsField(serializers.ReadOnlyField):
    """The view reads a whole page's profiles at once, and passes them in the context."""

    def __init__(self) -> None:
        super().__init__(source="pk", help_text="By the best evidence for each tag.")

    def to_representation(self, item_id: int) -> list[str]:
        return [entry.tag.name for entry in self.context["profiles"].of(item_id)]


class PictureSerializer(serializers.ModelSerializer[Picture]):
    url = AbsoluteUrlField(source="get_absolute_url")

    class Meta:
        model = Picture
        fields = ["url", "caption", "credit"]


class PlaceSerializer(serializers.ModelSerializer[Place]):
    country = serializers.CharField(allow_blank=True, help_text="ISO 3166-1 alpha-2.")
    tags = TagsField()
    pictures = PictureSerializer(many=True)

    class Meta:
        model = Place
        fields = [
            *("id", "name", "latitude", "longitude", "city", "country", "year", "style", "kind"),
            *("description", "iri", "tags", "pictures"),
        ]


class CreditSerializer(serializers.ModelSerializer[Credit]):
    musician_id = serializers.IntegerField()
    name = serializers.CharField(source="musician.name")

    class Meta:
        model = Credit
        fields = ["musician_id", "name", "role"]


class TrackSerializer(serializers.ModelSerializer[Track]):
    musicians = serializers.ListField(child=serializers.CharField(), source="musician_names")
    credits = CreditSerializer(many=True)
    genre = serializers.CharField(allow_null=True)
    tags = TagsField()
    audio_url = AbsoluteUrlField(source="public_audio_path", allow_null=True)
    attribution = serializers.CharField(source="full_attribution")

    class Meta:
        model = Track
        fields = [
            *("id", "title", "musicians", "credits", "genre", "tags", "duration_s"),
            *("is_synthesised", "licence", "audio_url", "attribution"),
        ]


class ResultSerializer(serializers.Serializer[Any]):
    track_id = serializers.IntegerField(source="track.pk")
    title = serializers.CharField(source="track.title")
    musicians = serializers.ListField(child=serializers.CharField(), source="track.musician_names")
    duration_s = serializers.FloatField(source="track.duration_s")
    audio_url = AbsoluteUrlField(source="track.public_audio_path", allow_null=True)
    attribution = serializers.CharField(source="track.full_attribution")


class RecommendationSerializer(ResultSerializer):
    score = serializers.FloatField()
    reasons = serializers.ListField(child=serializers.CharField())


class AnswerSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(Method.choices)
    results = RecommendationSerializer(many=True)
    missing = serializers.CharField(allow_null=True, help_text="Why there are no results.")


class QuestionSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(Method.choices, default=Method.CURATED.value)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)
    genres = serializers.CharField(required=False, help_text="Only these, with commas between.")
    seed = serializers.IntegerField(default=0, help_text="Changes the `genre` method's order.")

    def validate_method(self, method: str) -> Method:
        return Method(method)

    def validate_genres(self, text: str) -> list[Genre]:
        try:
            return lookup.genres(text)
        except CellError as error:
            raise serializers.ValidationError(str(error)) from error


@extend_schema_field({"type": "number", "minimum": 0, "maximum": 1})
class FractionField(serializers.ReadOnlyField):
    def to_representation(self, value: float) -> float:
        return round(value, 6)


class CategoriesSerializer(serializers.Serializer[Any]):
    """The similarity in each category of words, or null unless both tracks have some in it."""

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return {category.value: FractionField(allow_null=True) for category in Category}


class SimilarTrackSerializer(ResultSerializer):
    similarity = FractionField(source="similarity.total", help_text="The total, from 0 to 1.")
    basis = serializers.ChoiceField(["words", "audio", "both"], source="similarity.basis")
    categories = CategoriesSerializer(source="similarity.categories")
    words = FractionField(source="similarity.words", allow_null=True)
    audio = FractionField(source="similarity.audio", allow_null=True)
    words_share = FractionField(
        source="similarity.words_share", help_text="How much of the total `words` decides."
    )


class SimilarTracksSerializer(serializers.Serializer[Any]):
    measure = serializers.ChoiceField(Measure.choices)
    results = SimilarTrackSerializer(many=True)
    missing = serializers.CharField(allow_null=True, help_text="Why there are no results.")


class SimilarQuestionSerializer(serializers.Serializer[Any]):
    measure = serializers.ChoiceField(Measure.choices, default=Measure.BLENDED.value)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)

    def validate_measure(self, measure: str) -> Measure:
        return Measure(measure)
