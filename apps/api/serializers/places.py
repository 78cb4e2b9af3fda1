from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from apps.api.fields import LatitudeField, LineField, LongitudeField, PathField, StringsField, read
from apps.api.serializers.base import (
    MAX_PROSE,
    TaggedBody,
    missing_field,
    optional_line,
    tags_field,
)
from apps.api.serializers.sync import SyncMembers
from apps.api.serializers.texts import (
    TranslatedBody,
    TranslationsField,
    introduction_field,
    local_text,
)
from apps.catalog import cells, local_names
from apps.catalog.models import Picture, Place
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core import vocabulary


class PictureSerializer(serializers.ModelSerializer[Picture]):
    url = PathField(source="get_absolute_url")

    class Meta:
        model = Picture
        fields = read_only_fields = ["url", "caption", "credit"]
        extra_kwargs = {"credit": {"help_text": "Show it beside the picture."}}


class PlaceSerializer(serializers.ModelSerializer[Place]):
    name, description = local_text("name"), local_text("description")
    translations = TranslationsField()
    introduction = introduction_field()
    source_id = serializers.CharField(help_text="Its id in the sheet or system that it came from.")
    slug = serializers.CharField()
    url = PathField(source="get_absolute_url", help_text="Its page for visitors.")
    country = serializers.CharField(help_text="ISO 3166-1 alpha-2, or empty.")
    country_name = serializers.SerializerMethodField(help_text="In the Accept-Language.")
    kind_name = serializers.SerializerMethodField(help_text="A common kind is translated.")
    year_text = serializers.CharField(
        help_text="The year to show, such as “12th century”, in the Accept-Language."
    )
    iri = serializers.CharField()
    sensitivity = serializers.ChoiceField(
        Sensitivity.choices,
        source="sensitivity_in_force",
        help_text="A curator's word, or else a machine's.",
    )
    music_policy = serializers.ChoiceField(
        MusicPolicy.choices, source="policy_in_force", help_text="The one in force."
    )
    tags = tags_field()
    pictures = PictureSerializer(many=True)

    class Meta:
        model = Place
        fields = read_only_fields = [
            *("id", "name", "slug", "url", "latitude", "longitude", "city", "country", "year"),
            *("style", "kind", "description", "iri", "is_published"),
            *("sensitivity", "music_policy", "tags", "pictures"),
            *("source_id", "translations", "introduction", "country_name", "kind_name"),
            *("year_precision", "year_text"),
        ]
        extra_kwargs = {"is_published": {"help_text": "False only in the reply to a write."}}

    def get_country_name(self, place: Place) -> str:
        return place.country and local_names.country(place.country)

    def get_kind_name(self, place: Place) -> str:
        return vocabulary.term(place.kind)


class PointSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(["Point"])
    coordinates = serializers.ListField(
        child=serializers.FloatField(), help_text="Longitude, then latitude."
    )


class PlaceFeatureSerializer(serializers.Serializer[Place]):
    type = serializers.SerializerMethodField()
    id = serializers.IntegerField()
    geometry = serializers.SerializerMethodField()
    properties = PlaceSerializer(source="*")

    @extend_schema_field(serializers.ChoiceField(["Feature"]))
    def get_type(self, place: Place) -> str:
        return "Feature"

    @extend_schema_field(PointSerializer(allow_null=True))
    def get_geometry(self, place: Place) -> dict[str, Any] | None:
        if place.latitude is None or place.longitude is None:
            return None
        return {"type": "Point", "coordinates": [place.longitude, place.latitude]}


@extend_schema_serializer(many=False)
class PlaceFeaturePageSerializer(SyncMembers):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    type = serializers.ChoiceField(["FeatureCollection"])
    features = PlaceFeatureSerializer(many=True)


class SuitedPlaceSerializer(PlaceSerializer):
    score = serializers.FloatField()
    reasons = StringsField()

    class Meta(PlaceSerializer.Meta):
        fields = [*PlaceSerializer.Meta.fields, "score", "reasons"]


class SuitedPlacesSerializer(serializers.Serializer[Any]):
    results = SuitedPlaceSerializer(many=True)
    missing = missing_field()


class PlaceBody(TranslatedBody, TaggedBody, serializers.ModelSerializer[Place]):
    name = LineField(max_length=300)
    translations = TranslationsField(required=False)
    latitude = LatitudeField(required=False, allow_null=True)
    longitude = LongitudeField(required=False, allow_null=True)
    city = optional_line(200)
    style = optional_line(200)  # type: ignore[assignment]
    kind = optional_line(200)
    country = optional_line(100, help_text="A code or a name.")
    source_id = optional_line(200, help_text="Your own id for it, by which imports also find it.")

    class Meta:
        model = Place
        fields = [
            *("name", "latitude", "longitude", "city", "country", "year", "style", "kind"),
            *("description", "iri", "source_id", "is_published", "tags"),
            *("sensitivity", "music_policy", "translations", "year_precision"),
        ]
        extra_kwargs = {"description": {"max_length": MAX_PROSE}}

    def validate_country(self, country: str) -> str:
        return country and read(cells.country, country)

    def validate_iri(self, iri: str) -> str:
        return iri and read(cells.iri, iri)
