from collections.abc import Sequence
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct
from rest_framework.request import Request

from apps.api.shapes.common import Attribution, AudioUrl, Gain, Page, Tags, Voice, origin_of
from apps.api.tag_words import Wording
from apps.catalog import models


class Credit(Struct):
    musician_id: int
    name: str
    role: models.Role


class Track(Struct):
    id: int
    title: str
    musicians: list[str]
    credits: list[Credit]
    genre: str | None
    tags: Tags
    duration_s: float
    loudness_lufs: float | None
    gain_db: Gain
    is_synthesised: bool
    voice: Voice
    licence: str
    audio_url: AudioUrl
    attribution: Attribution

    @classmethod
    def many(cls, tracks: Sequence[models.Track], request: Request) -> list[Self]:
        """The tracks come `with_credits`."""
        tags = Wording(request).profiles("track", [track.pk for track in tracks])
        origin = origin_of(request)
        return [
            cls(
                id=track.pk,
                title=track.title,
                musicians=track.musician_names,
                credits=[
                    Credit(credit.musician_id, credit.musician.name, models.Role(credit.role))
                    for credit in track.credits.all()
                ],
                genre=track.genre.name if track.genre else None,
                tags=tags[track.pk],
                duration_s=track.duration_s,
                loudness_lufs=track.loudness_lufs,
                gain_db=track.gain_db,
                is_synthesised=track.is_synthesised,
                voice=track.voice_in_force,
                licence=track.licence,
                audio_url=(path := track.public_audio_path) and origin + path,
                attribution=track.full_attribution,
            )
            for track in tracks
        ]


class TrackPage(Page):
    results: list[Track]


class Musician(Struct):
    id: int
    name: str
    description: str
    iri: str

    @classmethod
    def of(cls, musician: models.Musician) -> Self:
        return cls(musician.pk, musician.name, musician.description, musician.iri)


class MusicianPage(Page):
    results: list[Musician]


class Genre(Struct):
    id: int
    name: str
    track_count: int


class Genres(Struct):
    results: list[Genre]


class Tag(Struct):
    id: int
    name: Annotated[str, Meta(description="In the Accept-Language.")]
    original_name: Annotated[str, Meta(description="The same in every language.")]
    group: Literal["emotion", "physical"]
    opposites: list[str]


class TagList(Struct):
    results: list[Tag]
