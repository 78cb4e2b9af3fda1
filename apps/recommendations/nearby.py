"""The published places nearest to a position, with their music. The position is never kept."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import cast

from apps.catalog import geo
from apps.catalog.queries import published_places
from apps.core import languages
from apps.core.names import slug_of
from apps.core.texts import active_key, translated_names
from apps.core.versioned_cache import versioned
from apps.recommendations.models import Method
from apps.recommendations.openers import with_distinct_openers
from apps.recommendations.options import DEFAULT_OPTIONS, RankingOptions
from apps.recommendations.results import TrackList, lists_for

# The circle grows until it holds enough, so that a wide radius in a crowded city costs no more.
FIRST_RADIUS_M, GROWTH = 500, 8
DOUBLING_FROM_M = 256_000  # Any faster, and the next box would hold a whole continent.
BAND_DEGREES = 2

# A place's longitude, latitude, id, name, city, source id and names in other languages.
Row = tuple[float, float, int, str, str, str, Mapping[str, str] | None]
_longitude = itemgetter(0)


@dataclass(frozen=True)
class Spot:
    pk: int
    name: str
    city: str
    latitude: float
    longitude: float
    source_id: str
    names: Mapping[str, str] | None
    distance_m: float

    @property
    def local_name(self) -> str:
        return (self.names and self.names.get(active_key("name"))) or self.name

    @property
    def slug(self) -> str:
        return slug_of(self.name, self.pk)

    def get_absolute_url(self) -> str:
        return f"/places/{self.slug}/"


@dataclass(frozen=True)
class NearPlace(Spot):
    answer: TrackList


@dataclass(frozen=True)
class Nearby:
    results: list[NearPlace]
    missing: str | None  # Why there are no results.


def nearby(
    latitude: float,
    longitude: float,
    *,
    radius_m: float,
    places: int = 5,
    method: Method = Method.CURATED,
    limit: int = 5,
    options: RankingOptions = DEFAULT_OPTIONS,
) -> Nearby:
    if not (spots := nearest(latitude, longitude, radius_m, places)):
        return Nearby([], _why_nothing(latitude, longitude, radius_m))
    return Nearby(with_music(spots, method, limit, options), None)


def with_music(
    spots: Sequence[Spot], method: Method, limit: int, options: RankingOptions
) -> list[NearPlace]:
    place_ids = [spot.pk for spot in spots]
    answers = lists_for(place_ids, method, limit, options)
    if method == Method.CURATED:
        answers = with_distinct_openers(place_ids, answers, limit, options)
    return [NearPlace(**vars(s), answer=answer) for s, answer in zip(spots, answers, strict=True)]


def nearest(latitude: float, longitude: float, radius_m: float, count: int) -> list[Spot]:
    """Return up to `count` published places within the radius, nearest first."""
    return _atlas().nearest(latitude, longitude, radius_m, count)


class Atlas:
    """The published places, in bands of latitude that are read when first asked for."""

    def __init__(self) -> None:
        self.bands: dict[int, list[Row]] = {}  # Each from west to east.

    def nearest(self, latitude: float, longitude: float, radius_m: float, count: int) -> list[Spot]:
        reach_m = min(radius_m, FIRST_RADIUS_M)
        while True:
            rows = self._in_box(*geo.box_around(latitude, longitude, reach_m))
            is_widest = reach_m >= min(radius_m, geo.FARTHEST_M)
            if len(rows) >= count or is_widest:
                measured = sorted(
                    (geo.distance_m(latitude, longitude, y, x), (pk, name, city, y, x, key, names))
                    for x, y, pk, name, city, key, names in rows
                )
                if is_widest or measured[count - 1][0] <= reach_m:
                    within = [row for row in measured[:count] if row[0] <= reach_m]
                    return [Spot(*place, distance_m) for distance_m, place in within]
            reach_m = min(reach_m * GROWTH, max(2 * reach_m, DOUBLING_FROM_M), radius_m)

    def _in_box(self, latitudes: geo.Span, longitudes: Sequence[geo.Span]) -> list[Row]:
        south, north = latitudes
        numbers = range(_band_of(max(south, -90)), _band_of(min(north, 90)) + 1)
        if unread := [number for number in numbers if number not in self.bands]:
            self.bands.update(_read_bands(unread))
        return [
            row
            for band in filter(None, map(self.bands.get, numbers))
            for west, east in longitudes
            for row in band[
                bisect_left(band, west, key=_longitude) : bisect_right(band, east, key=_longitude)
            ]
            if south <= row[1] <= north
        ]


@versioned("places")
def _atlas() -> Atlas:
    return Atlas()


def _band_of(latitude: float) -> int:
    return int(latitude // BAND_DEGREES)


def _read_bands(numbers: Sequence[int]) -> dict[int, list[Row]]:
    span = numbers[0] * BAND_DEGREES, (numbers[-1] + 1) * BAND_DEGREES
    places = published_places().filter(latitude__range=span).order_by()
    bands: dict[int, list[Row]] = {number: [] for number in numbers}
    columns = "longitude", "latitude", "pk", "name", "city", "source_id"
    rows = places.values_list(*columns, translated_names())
    for row in sorted(cast("Iterable[Row]", rows)):
        if (number := _band_of(row[1])) in bands:
            bands[number].append(row)
    return bands


def _why_nothing(latitude: float, longitude: float, radius_m: float) -> str:
    for spot in nearest(latitude, longitude, math.inf, 1):
        with languages.override(languages.ENGLISH):
            radius, distance = map(languages.show_distance, (radius_m, spot.distance_m))
        return f"No place is within {radius}. The nearest is {spot.local_name}, {distance} away."
    return "No published place has a position yet."
