"""How alike two descriptions of a place are, and which lie near each other."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from apps.catalog.geo import EARTH_RADIUS_M, distance_m
from apps.catalog.models import Place, PlaceAlias
from apps.core.names import fold
from apps.knowledge.rdf.iris import key_of, namespace_of

NEAREST = 4  # How many neighbours of a place are looked at, however crowded its street.

_IMPORTED_AS = re.compile(
    r"(?P<signature>(?P<name>.*?)\|((?P<lat>-?[0-9.]+),(?P<lon>-?[0-9.]+)|[^|]*\|[A-Z]*))"
    r"(?P<twin>\|[0-9]+)?"
)
_NUMBER = re.compile(r"[0-9]+|\b(?:[a-z]|[ivx]+)$")
_OSM_ID = re.compile(r"(node|way|relation)/[0-9]+")


def signature(place: Place) -> str:
    """Return the name with the position, to about a metre; or with the city if it has none."""
    if place.latitude is None:
        return f"{fold(place.name)}|{fold(place.city)}|{place.country}"
    return f"{fold(place.name)}|{place.latitude:z.5f},{place.longitude:z.5f}"


@dataclass(eq=False, slots=True)
class Sketch:
    """One description of a place: a row's, or a stored place's now, at first or by an alias."""

    place: Place
    fields: Place  # The place itself, or what its alias holds.
    alias: PlaceAlias | None
    signature: str
    name: str  # Folded.
    position: tuple[float, float] | None
    twin: str = ""  # Tells a map's features of one name and position apart.
    is_former: bool = False

    @classmethod
    def all_of(cls, place: Place, alias: PlaceAlias | None = None) -> list[Self]:
        """Return how it is now and, if that differs, how it was first imported."""
        fields = alias.as_place() if alias else place
        now, position = signature(fields), None
        if fields.latitude is not None and fields.longitude is not None:
            position = fields.latitude, fields.longitude
        sketch = cls(place, fields, alias, now, now.partition("|")[0], position)
        if now == fields.imported_as or not (first := _IMPORTED_AS.fullmatch(fields.imported_as)):
            return [sketch]
        sketch.twin = first["twin"] or ""
        if now == first["signature"]:
            return [sketch]
        former = replace(sketch, signature=first["signature"], name=first["name"], is_former=True)
        if first["lat"]:
            former.position = float(first["lat"]), float(first["lon"])
        return [sketch, former]

    @property
    def graph_key(self) -> str:
        return self.fields.iri and key_of(self.fields.iri.strip())

    @property
    def is_merged(self) -> bool:
        return bool(self.alias and self.alias.former_id)

    @property
    def seat(self) -> tuple[int, int | None]:
        """One row of a sheet may mean a place, and one more each place that was merged into it."""
        return self.place.pk, self.alias.former_id if self.alias else None

    def distance_m(self, other: "Sketch") -> float | None:
        return (
            distance_m(*self.position, *other.position)
            if self.position and other.position
            else None
        )

    def differs_in(self, other: "Sketch", *names: str) -> int:
        """Count those of these fields that both have, and in which they differ."""
        pairs = ((getattr(self.fields, name), getattr(other.fields, name)) for name in names)
        return sum(a != b and fold(str(a)) != fold(str(b)) for a, b in pairs if a and b)

    def shares_worldwide_id(self, other: "Sketch") -> bool:
        if self.graph_key and self.graph_key == other.graph_key:
            return True
        source_id = self.fields.source_id
        return source_id == other.fields.source_id and is_worldwide(source_id)

    def is_told_from(self, other: "Sketch") -> bool:
        """Does one worldwide register, such as Wikidata or OpenStreetMap, list them apart?"""
        ours, theirs = self.fields, other.fields
        if is_worldwide(ours.source_id) and is_worldwide(theirs.source_id):
            return ours.source_id != theirs.source_id
        key, other_key = self.graph_key, other.graph_key
        return (
            bool(key and other_key)
            and key != other_key
            and namespace_of(key) == namespace_of(other_key)
        )

    @property
    def description(self) -> str:
        return " ".join(self.fields.description.split())


def is_worldwide(source_id: str) -> bool:
    """Any other id means something only within its own sheet."""
    return bool(_OSM_ID.fullmatch(source_id))


def are_numbered_apart(name: str, other: str) -> bool:
    """As "gate 1" and "gate 2" are, or "hall a" and "hall b"."""
    ours, theirs = _NUMBER.findall(name), _NUMBER.findall(other)
    return bool(ours and theirs) and ours != theirs


class Neighbour(NamedTuple):
    distance_m: float
    sketch: Sketch


def neighbours(
    sketches: Sequence[Sketch],
    among: Sequence[Sketch],
    within_m: float,
    group: Callable[[Sketch], str] = lambda sketch: "",
) -> dict[Sketch, list[Neighbour]]:
    """Return the few that lie nearest to each sketch and are of its group, the nearest first."""
    groups = {name: n for n, name in enumerate({group(s) for s in sketches if s.position})}
    # A tree would search through all that share a point, so each point goes in once.
    spots: dict[tuple[float, ...], list[Sketch]] = defaultdict(list)
    for other in among if groups else ():
        if other.position and group(other) in groups:
            spots[*other.position, groups[group(other)]].append(other)
    if not spots:
        return {}

    import numpy as np
    from scipy.spatial import KDTree

    def in_space(points: list[tuple[float, ...]]) -> "np.ndarray":
        """Metres from the Earth's centre, and a fourth axis that holds the groups apart."""
        degrees = np.array(points)
        north, east = np.radians(degrees[:, :2]).T
        axes = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)
        return EARTH_RADIUS_M * np.column_stack([*axes, degrees[:, 2]])

    asking = {s: (*s.position, groups[group(s)]) for s in sketches if s.position}
    distances, indices = KDTree(in_space(list(spots))).query(
        in_space(list(asking.values())), k=NEAREST, distance_upper_bound=within_m
    )
    held = [spot[:NEAREST] for spot in spots.values()]
    return {
        sketch: [
            Neighbour(away_m, other)
            for away_m, index in zip(aways_m, found, strict=True)
            if index < len(held)
            for other in held[index]
        ]
        for sketch, aways_m, found in zip(asking, distances.tolist(), indices.tolist(), strict=True)
        if found[0] < len(held)
    }
