"""Tracks as a list shows them, read in one query at the moment of asking."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

from apps.catalog.models import Sound
from apps.catalog.playback import Playable
from apps.recommendations import sql

CARDS = f"""
    SELECT credit.musician_id, musician.name, track.id, track.title, track.genre_id, genre.name,
        track.duration_s, track.loudness_lufs, track.is_synthesised, track.rights, track.licence,
        track.licence_is_open, track.rights_until, track.attribution, track.voice,
        track.suggested_voice
    FROM catalog_track track
    LEFT JOIN catalog_genre genre ON genre.id = track.genre_id
    LEFT JOIN catalog_credit credit ON credit.track_id = track.id
    LEFT JOIN catalog_musician musician ON musician.id = credit.musician_id
    WHERE track.id IN ({{ids}}) AND track.sound = '{Sound.MUSIC}'
    ORDER BY credit.role, credit.id
"""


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


def cards_of(track_ids: Collection[int]) -> dict[int, Card]:
    """Return those of these tracks that are still there, and are music."""
    cards: dict[int, Card] = {}
    for row in sql.rows_for(CARDS, set(track_ids)):
        if (card := cards.get(row[2])) is None:
            card = cards[row[2]] = Card(*row[2:])
        if row[0] is not None:
            card.musicians[row[0]] = row[1]
    return cards
