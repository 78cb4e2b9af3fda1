"""Tracks as a list shows them, read in one query at the moment of asking."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

from apps.catalog.models import Sound, Track
from apps.catalog.playback import Playable
from apps.core.batches import batches


@dataclass
class Card(Playable):
    pk: int
    title: str
    duration_s: float
    loudness_lufs: float | None
    is_synthesised: bool
    rights: str
    licence: str
    licence_is_open: bool
    rights_until: date | None
    attribution: str
    voice: str
    suggested_voice: str
    musicians: dict[int, str] = field(default_factory=dict)
    genres: dict[int, str] = field(default_factory=dict)  # The main one first.

    def __str__(self) -> str:
        return self.title

    @property
    def musician_names(self) -> list[str]:
        return list(dict.fromkeys(self.musicians.values()))

    @property
    def genre(self) -> str | None:
        return next(iter(self.genres.values()), None)


# A row for each credit and other genre: the musician, two genres, and then the fields of `Card`.
_CREDITED = (
    Track.objects.filter(sound=Sound.MUSIC)
    .values_list(
        *("credits__musician", "credits__musician__name", "genre", "genre__name"),
        *("other_genres__genre", "other_genres__genre__name", "pk", "title"),
        *("duration_s", "loudness_lufs", "is_synthesised", "rights", "licence", "licence_is_open"),
        *("rights_until", "attribution", "voice", "suggested_voice"),
    )
    .order_by("credits__role", "credits__id", "other_genres__id")
)


def cards_of(track_ids: Collection[int]) -> dict[int, Card]:
    """Return those of these tracks that are still there, and are music."""
    cards: dict[int, Card] = {}
    for ids in batches(set(track_ids)):
        for row in _CREDITED.filter(pk__in=ids):
            musician_id, name, genre_id, genre, other_id, other, pk, *columns = row
            if pk not in cards:
                cards[pk] = Card(pk, *columns)
                if genre_id is not None:
                    cards[pk].genres[genre_id] = genre
            if other_id is not None:
                cards[pk].genres[other_id] = other
            if musician_id is not None:
                cards[pk].musicians[musician_id] = name
    return cards
