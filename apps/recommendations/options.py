"""What one request asks for, beside its method."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from apps.catalog.models import Genre
from apps.recommendations.cards import Card

EVEN = 0.5


@dataclass(frozen=True)
class RankingOptions:
    genres: Sequence[Genre] = ()
    lean: bool = False  # Favour the genres, and do not keep to them.
    balance: float = EVEN  # From 0, feeling (tags) alone, to 1, facts (the graph) alone.
    exclude: Collection[int] = frozenset()  # Tracks' ids.
    min_duration_s: float | None = None
    max_duration_s: float | None = None
    playable: bool = False
    instrumental: bool = False  # Only tracks that are known to have no voice.
    among: Collection[int] | None = None  # The only tracks to choose from, by id.
    seed: int = 0  # For the `genre` method's order.

    @property
    def need_own_ranking(self) -> bool:
        """Do they ask for other music than a stored ranking, not just for less of it?"""
        durations = (self.min_duration_s, self.max_duration_s)
        return bool(self.genres) or self.balance != EVEN or durations != (None, None)

    def allow(self, track: Card) -> bool:
        """Judge a track as it is now. `Tracks.meeting` says the same of the whole library."""
        return not (
            track.pk in self.exclude
            or (self.playable and not track.is_cleared)
            or (self.instrumental and not track.is_instrumental)
            or (self.among is not None and track.pk not in self.among)
            or (self.genres and not self.lean and not self.names_genre_of(track))
            or (self.min_duration_s is not None and track.duration_s < self.min_duration_s)
            or (self.max_duration_s is not None and track.duration_s > self.max_duration_s)
        )

    def names_genre_of(self, track: Card) -> bool:
        return any(genre.pk in track.genres for genre in self.genres)


DEFAULT_OPTIONS = RankingOptions()
