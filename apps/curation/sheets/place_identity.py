"""Which stored place a row means: by our id, its source's id or IRI, or name and position."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from apps.catalog.models import Place
from apps.catalog.names import fold
from apps.catalog.sheets import CellError


def signature(place: Place) -> str:
    """Return the name with the position, to about a metre; or with the city if it has none."""
    return f"{fold(place.name)}|{_position(place) or f'{fold(place.city)}|{place.country}'}"


class PlaceIndex:
    """Finds the place for a row, which is an unsaved place with its signature in `imported_as`."""

    def __init__(self, places: Iterable[Place], *, for_map: bool = False) -> None:
        self._for_map = for_map
        self._places: dict[tuple[str, object], list[Place]] = defaultdict(list)
        for place in places:
            self.add(place)

    def add(self, place: Place) -> None:
        self._add(place, "uuid", place.uuid)
        self._add(place, "source_id", place.source_id)
        self._add(place, "iri", place.iri)
        self._add(place, "signature", place.imported_as)
        if place.pk:  # Rows of one file are never matched to each other by name alone.
            self._add(place, "id", str(place.pk))
            self._add(place, "name", fold(place.name))
            if (now := signature(place)) != place.imported_as:
                self._add(place, "signature", now)

    def find(self, row: Place, row_id: str, *, has_uuid: bool) -> Place | None:
        for candidates in self._candidates(row, row_id, has_uuid):
            if len(candidates) > 1:
                ids = ", ".join(str(place.pk or "new") for place in candidates[:20])
                raise CellError(f"“{row.name}” fits several places. Add an id column: {ids}.")
            if candidates:
                return candidates[0]
        return None

    def _candidates(self, row: Place, row_id: str, has_uuid: bool) -> Iterator[list[Place]]:
        if has_uuid:
            yield self._get("uuid", row.uuid)
        elif row_id:
            # Many files number their own rows, so a bare id must agree with the place it names.
            yield [place for place in self._get("id", row_id) if _resembles(place, row)]
        if row.source_id:
            yield self._get("source_id", row.source_id)
        if row.iri:
            yield [place for place in self._get("iri", row.iri) if _agree(place, row, "source_id")]
        for kind, key in [("signature", row.imported_as), ("name", fold(row.name))]:
            found = [
                place
                for place in self._get(kind, key)
                if _agree(place, row, "source_id", "iri")
                and (place.pk or not has_uuid)
                and (kind == "signature" or _could_be(place, row))
            ]
            # A map's features on one spot are told apart by their number in `imported_as`.
            yield (self._for_map and [p for p in found if p.imported_as == key]) or found

    def _add(self, place: Place, kind: str, key: object) -> None:
        if key:
            self._places[kind, key].append(place)

    def _get(self, kind: str, key: object) -> list[Place]:
        return self._places.get((kind, key), [])


def _position(place: Place) -> str:
    return "" if place.latitude is None else f"{place.latitude:z.5f},{place.longitude:z.5f}"


def _agree(one: Place, other: Place, *fields: str) -> bool:
    """Do they agree in each of these fields that both have?"""
    pairs = ((getattr(one, name), getattr(other, name)) for name in fields)
    return all(fold(a) == fold(b) for a, b in pairs if a and b)


def _could_be(place: Place, row: Place) -> bool:
    """A name alone is enough where one of them has no position, and nothing else differs."""
    return not (_position(place) and _position(row)) and _agree(place, row, "city", "country")


def _resembles(place: Place, row: Place) -> bool:
    same_name = fold(place.name) == fold(row.name) and _agree(place, row, "city", "country")
    return same_name or (bool(_position(row)) and _position(place) == _position(row))
