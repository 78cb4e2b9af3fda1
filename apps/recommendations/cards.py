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
    genre_id: int | None
    genre: str | None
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

    def __str__(self) -> str:
        return self.title

    @property
    def musician_names(self) -> list[str]:
        return list(dict.fromkeys(self.musicians.values()))


# A row for each credit: the musician, and then the fields of `Card`.
_CREDITED = (
    Track.objects.filter(sound=Sound.MUSIC)
    .values_list(
        *("credits__musician", "credits__musician__name", "pk", "title", "genre", "genre__name"),
        *("duration_s", "loudness_lufs", "is_synthesised", "rights", "licence", "licence_is_open"),
        *("rights_until", "attribution", "voice", "suggested_voice"),
    )
    .order_by("credits__role", "credits__id")
)


def cards_of(track_ids: Collection[int]) -> dict[int, Card]:
    """Return those of these tracks that are still there, and are music."""
    cards: dict[int, Card] = {}
    for ids in batches(set(track_ids)):
        for musician_id, name, pk, *columns in _CREDITED.filter(pk__in=ids):
            if pk not in cards:
                cards[pk] = Card(pk, *columns)
            if musician_id is not None:
                cards[pk].musicians[musician_id] = name
    return cards
