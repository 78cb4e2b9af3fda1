"""What a key may send."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from apps.api.fields import IdField, LatitudeField, LineField, LongitudeField, read
from apps.api.tag_words import Wording
from apps.catalog import cells
from apps.catalog.models import Place, Track

MAX_TAGS = 200
MAX_CREDITS = 50
MAX_PROSE = 20_000


class Body(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        """A misspelt field would be lost without a word, so it is refused."""
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            message = f"There is no such field. Send any of: {', '.join(self.fields)}."
            raise serializers.ValidationError({unknown[0][:50]: [message]})
        return super().to_internal_value(data)


class TaggedBody(Body):
    tags = serializers.ListField(
        child=LineField(max_length=50),
        max_length=MAX_TAGS,
        required=False,
        help_text="The whole profile: yes to these, and no to every other tag.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "tags" in attrs:
            attrs["tags"] = {tag.pk for tag in Wording(self.context["request"]).read(attrs["tags"])}
        return attrs


def _line(max_length: int, **kwargs: Any) -> LineField:
    return LineField(max_length=max_length, required=False, allow_blank=True, **kwargs)


def _names() -> serializers.ListField:
    return serializers.ListField(
        child=LineField(max_length=300), max_length=MAX_CREDITS, required=False
    )


class PlaceBody(TaggedBody, serializers.ModelSerializer[Place]):
    name = LineField(max_length=300)
    latitude = LatitudeField(required=False, allow_null=True)
    longitude = LongitudeField(required=False, allow_null=True)
    city, style, kind = _line(200), _line(200), _line(200)  # type: ignore[assignment]
    country = _line(100, help_text="A code or a name.")
    source_id = _line(200, help_text="Your own id for it, by which imports also find it.")

    class Meta:
        model = Place
        fields = [
            *("name", "latitude", "longitude", "city", "country", "year", "style", "kind"),
            *("description", "iri", "source_id", "is_published", "tags"),
            *("sensitivity", "music_policy"),
        ]
        extra_kwargs = {"description": {"max_length": MAX_PROSE}}

    def validate_country(self, country: str) -> str:
        return country and read(cells.country, country)

    def validate_iri(self, iri: str) -> str:
        return iri and read(cells.iri, iri)


class TrackBody(TaggedBody, serializers.ModelSerializer[Track]):
    title = LineField(max_length=500, required=False)
    composers, performers = _names(), _names()
    genre = LineField(max_length=100, required=False, allow_null=True)
    licence = _line(300, help_text="Public domain, CC0, CC BY and CC BY-SA clear a track.")

    class Meta:
        model = Track
        fields = [
            *("title", "composers", "performers", "genre", "tags", "is_synthesised"),
            *("licence", "rights", "rights_until", "attribution", "voice"),
        ]
        extra_kwargs = {"attribution": {"max_length": MAX_PROSE}}


class TrackUpload(TrackBody):
    audio = serializers.FileField()

    class Meta(TrackBody.Meta):
        fields = ["audio", *TrackBody.Meta.fields]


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
