"""The published places nearest to a position, with their music. The position is never kept."""

import math
from dataclasses import dataclass

from apps.catalog import geo
from apps.core.names import slug_of
from apps.recommendations import sql
from apps.recommendations.models import Method
from apps.recommendations.openers import with_distinct_openers
from apps.recommendations.options import DEFAULT_OPTIONS, RankingOptions
from apps.recommendations.results import TrackList, lists_for

# The circle grows until it holds enough, so that a wide radius in a crowded city costs no more.
FIRST_RADIUS_M, GROWTH = 2000, 16
DOUBLING_FROM_M = 512_000  # Any faster, and the next box would hold a whole continent.

# The order is that of the haversine, which rises with distance.
NEAREST = """
    SELECT id, name, city, latitude, longitude FROM catalog_place
    WHERE is_published AND latitude BETWEEN %s AND %s
        AND (longitude BETWEEN %s AND %s OR longitude BETWEEN %s AND %s)
    ORDER BY POWER(SIN(RADIANS(latitude - %s) / 2), 2)
        + %s * COS(RADIANS(latitude)) * POWER(SIN(RADIANS(longitude - %s) / 2), 2), id
    LIMIT %s
"""


@dataclass(frozen=True)
class Spot:
    pk: int
    name: str
    city: str
    latitude: float
    longitude: float
    distance_m: float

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
    place_ids = [spot.pk for spot in spots]
    answers = lists_for(place_ids, method, limit, options)
    if method == Method.CURATED:
        answers = with_distinct_openers(place_ids, answers, limit, options)
    pairs = zip(spots, answers, strict=True)
    return Nearby([NearPlace(**vars(spot), answer=answer) for spot, answer in pairs], None)


def nearest(latitude: float, longitude: float, radius_m: float, count: int) -> list[Spot]:
    """Return up to `count` published places within the radius, nearest first."""
    reach_m = min(radius_m, FIRST_RADIUS_M)
    order = [latitude, math.cos(math.radians(latitude)), longitude, count]
    while True:
        latitudes, longitudes = geo.box_around(latitude, longitude, reach_m)
        in_box = sql.rows(NEAREST, [*latitudes, *longitudes[0], *longitudes[-1], *order])
        spots = [Spot(*row, geo.distance_m(latitude, longitude, *row[3:])) for row in in_box]  # type: ignore[call-arg]
        spots = [spot for spot in spots if spot.distance_m <= reach_m]
        if len(spots) == count or reach_m >= min(radius_m, geo.FARTHEST_M):
            return spots
        reach_m = min(reach_m * GROWTH, max(2 * reach_m, DOUBLING_FROM_M), radius_m)


def show_distance(distance_m: float) -> str:
    if distance_m < 999.5:
        return f"{distance_m:.0f} m"
    return f"{distance_m / 1000:,.{int(distance_m < 10_000)}f} km".replace(".0 ", " ")


def _why_nothing(latitude: float, longitude: float, radius_m: float) -> str:
    for spot in nearest(latitude, longitude, math.inf, 1):
        return (
            f"No place is within {show_distance(radius_m)}. "
            f"The nearest is {spot.name}, {show_distance(spot.distance_m)} away."
        )
    return "No published place has a position yet."
