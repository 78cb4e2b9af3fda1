"""Ranked tracks, and what listeners say of them."""

from typing import Any

from rest_framework import serializers

from apps.api.fields import FractionField, IdField, MetresField, PathField, StringsField
from apps.api.serializers.base import Body, missing_field
from apps.api.serializers.texts import introduction_field, local_text
from apps.api.serializers.tracks import ATTRIBUTION, AUDIO_URL, GAIN, VOICE
from apps.game.categories import Category
from apps.recommendations.models import Fit, Method
from apps.search.models import Measure

FIT = "How much of the mood `curated`'s first tracks have. Null if it has no tags."
FIT_LEVEL = "How well a list fits its place's mood, in words."


class ListedTrackSerializer(serializers.Serializer[Any]):
    # What an app needs to play a result's track. Each kind of list adds its own members.
    track_id = serializers.IntegerField(source="track.pk")
    title = serializers.CharField(source="track.title")
    musicians = StringsField(source="track.musician_names")
    genre = serializers.CharField(source="track.genre", allow_null=True)
    voice = serializers.CharField(source="track.voice_in_force", allow_null=True, help_text=VOICE)
    duration_s = serializers.FloatField(source="track.duration_s")
    gain_db = serializers.FloatField(source="track.gain_db", allow_null=True, help_text=GAIN)
    audio_url = PathField(source="track.public_audio_path", allow_null=True, help_text=AUDIO_URL)
    attribution = serializers.CharField(source="track.full_attribution", help_text=ATTRIBUTION)


class RecommendationSerializer(ListedTrackSerializer):
    score = serializers.FloatField(help_text="Keep the order of the list: do not sort by this.")
    reasons = StringsField()


class AnswerSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(Method.choices)
    results = RecommendationSerializer(many=True)
    missing = missing_field()
    fit = FractionField(allow_null=True, help_text=FIT)
    fit_level = serializers.ChoiceField(Fit.choices, allow_null=True, help_text=FIT_LEVEL)


class NearPlaceSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="pk")
    source_id = serializers.CharField()
    name = local_text("name")
    introduction = introduction_field()
    slug = serializers.CharField()
    url = PathField(source="get_absolute_url", help_text="Its page for visitors.")
    city = serializers.CharField()
    latitude = serializers.FloatField()
    longitude = serializers.FloatField()
    distance_m = MetresField()
    recommendations = RecommendationSerializer(source="answer.results", many=True)
    missing = missing_field("recommendations", source="answer.missing")
    fit = FractionField(source="answer.fit", allow_null=True, help_text=FIT)
    fit_level = serializers.ChoiceField(
        Fit.choices, source="answer.fit_level", allow_null=True, help_text=FIT_LEVEL
    )


class NearbySerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(Method.choices)
    results = NearPlaceSerializer(many=True)
    missing = missing_field()


class CategoriesSerializer(serializers.Serializer[Any]):
    """By category of words: null unless both tracks have some in it."""

    def get_fields(self) -> dict[str, Any]:
        return {category.value: FractionField(allow_null=True) for category in Category}


class SimilarTrackSerializer(ListedTrackSerializer):
    similarity = FractionField(source="similarity.total", help_text="The total.")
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
    missing = missing_field()


class OpinionSerializer(serializers.Serializer[Any]):
    place_id = serializers.IntegerField()
    track_id = serializers.IntegerField()
    suits = serializers.BooleanField()


class FeedbackBody(Body):
    place_id = IdField()
    track_id = IdField()
    suits = serializers.BooleanField()
    listener = serializers.CharField(
        max_length=200,
        default="",
        allow_blank=True,
        help_text="Your own id for the user. Only its hash is kept.",
    )
