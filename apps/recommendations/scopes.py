"""Where a pin or a ban holds."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from apps.catalog.models import Place
from apps.core.names import fold

_fold = lru_cache(maxsize=20_000)(fold)  # Every request folds the same few kinds and cities.


class Scope(NamedTuple):
    """The places that have all of these. What is empty may be anything. The narrowest is first."""

    place_id: int | None = None
    city: str = ""
    kind: str = ""
    country: str = ""

    @classmethod
    def of(cls, place_id: int | None, city: str, kind: str, country: str) -> "Scope":
        return cls(place_id, _fold(city), _fold(kind), country)

    @classmethod
    def of_place(cls, place: Place) -> "Scope":
        return cls.of(place.pk, place.city, place.kind, place.country)

    def contains(self, other: "Scope") -> bool:
        if self.place_id:
            return self.place_id == other.place_id
        return all(ours in ("", theirs) for ours, theirs in zip(self[1:], other[1:], strict=True))

    def shared(self) -> Iterator["Scope"]:
        """Yield each scope that contains this and names no one place, from narrow to everywhere."""
        for parts in product(*((part, "") if part else ("",) for part in self[1:])):
            yield Scope(None, *parts)

    @property
    def breadth(self) -> tuple[bool, ...]:
        """A key that sorts in the same order, after the scopes of one place."""
        return tuple(not part for part in self)
