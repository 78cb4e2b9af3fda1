"""Tracks, and the musicians, genres and tags that describe them."""

from typing import Any

from rest_framework import serializers

from apps.api.fields import LineField, PathField, StringsField
from apps.api.serializers.base import MAX_PROSE, TaggedBody, optional_line, tags_field
from apps.catalog.models import MAX_GENRES, Credit, Genre, Musician, Role, Track
from apps.tagging.models import Tag

MAX_CREDITS = 50

VOICE = "`voice`, `instrumental`, or null if not known."
GAIN = "Evens out loudness. Null until analysed."
AUDIO_URL = "Null unless cleared. It needs no key."
ATTRIBUTION = "Show it wherever you play the track."


class CreditSerializer(serializers.Serializer[Credit]):
    musician_id = serializers.IntegerField()
    name = serializers.CharField(source="musician.name")
    role = serializers.ChoiceField(Role.choices)


class TrackSerializer(serializers.ModelSerializer[Track]):
    musicians = StringsField(source="musician_names")
    credits = CreditSerializer(many=True)
    genre = serializers.CharField(allow_null=True, help_text="The main one.")
    genres = StringsField(source="genre_names", help_text="All of them, the main one first.")
    cover_url = PathField(source="public_cover_path", allow_null=True, help_text=AUDIO_URL)
    tags = tags_field()
    gain_db = serializers.FloatField(allow_null=True, help_text=GAIN)
    voice = serializers.CharField(source="voice_in_force", allow_null=True, help_text=VOICE)
    audio_url = PathField(source="public_audio_path", allow_null=True, help_text=AUDIO_URL)
    attribution = serializers.CharField(source="full_attribution", help_text=ATTRIBUTION)

    class Meta:
        model = Track
        fields = read_only_fields = [
            *("id", "title", "musicians", "credits", "genre", "tags", "duration_s"),
            *("loudness_lufs", "gain_db", "is_synthesised", "voice", "licence"),
            *("audio_url", "attribution", "genres", "album", "year", "isrc", "musicbrainz_id"),
            *("cover_url", "claimed_licence"),
        ]


def _names() -> serializers.ListField:
    return serializers.ListField(
        child=LineField(max_length=300), max_length=MAX_CREDITS, required=False
    )


class TrackBody(TaggedBody, serializers.ModelSerializer[Track]):
    title = LineField(max_length=500, required=False)
    composers, performers = _names(), _names()
    genre = LineField(max_length=100, required=False, allow_null=True)
    genres = serializers.ListField(
        child=LineField(max_length=100), max_length=MAX_GENRES, required=False
    )
    album = optional_line(500)
    licence = optional_line(300, help_text="Public domain, CC0, CC BY and CC BY-SA clear a track.")

    class Meta:
        model = Track
        fields = [
            *("title", "composers", "performers", "genre", "tags", "is_synthesised"),
            *("licence", "rights", "rights_until", "attribution", "voice"),
            *("genres", "album", "year", "isrc", "musicbrainz_id"),
        ]
        extra_kwargs = {"attribution": {"max_length": MAX_PROSE}}


class TrackUpload(TrackBody):
    audio = serializers.FileField()

    class Meta(TrackBody.Meta):
        fields = ["audio", *TrackBody.Meta.fields]


class MusicianSerializer(serializers.ModelSerializer[Musician]):
    iri = serializers.CharField()

    class Meta:
        model = Musician
        fields = read_only_fields = ["id", "name", "description", "iri"]


class GenreSerializer(serializers.ModelSerializer[Genre]):
    track_count = serializers.IntegerField()

    class Meta:
        model = Genre
        fields = read_only_fields = ["id", "name", "track_count"]


class GenresSerializer(serializers.Serializer[Any]):
    results = GenreSerializer(many=True)


class TagSerializer(serializers.ModelSerializer[Tag]):
    name = serializers.SerializerMethodField(help_text="In the Accept-Language.")
    original_name = serializers.CharField(source="name", help_text="The same in every language.")
    opposites = serializers.SerializerMethodField()

    class Meta:
        model = Tag
        fields = read_only_fields = ["id", "name", "original_name", "group", "opposites"]

    def get_name(self, tag: Tag) -> str:
        return self.context["wording"].name_of(tag)

    def get_opposites(self, tag: Tag) -> list[str]:
        return sorted(map(self.get_name, tag.opposites.all()))


class TagListSerializer(serializers.Serializer[Any]):
    results = TagSerializer(many=True)
