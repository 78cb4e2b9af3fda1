"""What one request asks for, beside its method."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from apps.catalog.models import Genre
from apps.recommendations.cards import Card

EVEN = 0.5


@dataclass(frozen=True)
class Wishes:
    genres: Sequence[Genre] = ()
    lean: bool = False  # Favour the genres, and do not keep to them.
    balance: float = EVEN  # From 0, feeling (tags) alone, to 1, facts (the graph) alone.
    exclude: Collection[int] = frozenset()  # Tracks' ids.
    min_duration_s: float | None = None
    max_duration_s: float | None = None
    playable: bool = False
    seed: int = 0  # For the `genre` method's order.

    @property
    def need_own_ranking(self) -> bool:
        """Do they ask for other music than a stored or approved list, not just for less of it?"""
        durations = (self.min_duration_s, self.max_duration_s)
        return bool(self.genres) or self.balance != EVEN or durations != (None, None)

    def allow(self, track: Card) -> bool:
        return track.pk not in self.exclude and (not self.playable or track.is_cleared)


NO_WISHES = Wishes()
