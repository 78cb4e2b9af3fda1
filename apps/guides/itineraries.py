"""A walk's distances and times, whether it is saved or was only sent with a request."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from apps.catalog.geo import distance_m
from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.guides.models import Stop
from apps.guides.planning.lines import Point, near, unwrapped

MAX_STOPS = 100
MAX_DISTANCE_M = 100_000
MAX_DURATION_S = 24 * 3600
PASSING_M = 50  # A route this near to a place passes it.


@dataclass(frozen=True)
class Itinerary:
    stops: list[Stop]
    points: list[Point]  # Of the stops, with longitudes that match the line's.
    line: list[Point]
    ways_m: list[float]  # To each stop, and then from the last to the end of the route.
    speed_km_h: float

    @property
    def ways_s(self) -> list[float]:
        return [3.6 * way_m / self.speed_km_h for way_m in self.ways_m]

    @property
    def distance_m(self) -> float:
        return sum(self.ways_m)

    @property
    def duration_s(self) -> float:
        return sum(self.ways_s) + sum(stop.visit_s for stop in self.stops)


def itinerary_of(stops: Sequence[Stop], route: Sequence[Point], speed_km_h: float) -> Itinerary:
    """Go along the route if there is one, and otherwise straight from stop to stop."""
    points = [point_of(stop.place) for stop in stops]
    ways_m = [0.0, *(distance_m(*start, *end) for start, end in pairwise(points))][: len(points)]
    line = unwrapped([(latitude, longitude) for latitude, longitude in route or points])
    if not route:
        return Itinerary(list(stops), line, line, [*ways_m, 0.0], speed_km_h)

    from apps.guides.planning.routes import Route, Spot  # Here, to keep numpy out of start-up.

    measured = Route(line)
    spots = [Spot(0, 0), *measured.spots(points, PASSING_M), Spot(measured.length_m, 0)]
    ways_m = [
        max(straight_m, abs(end.along_m - start.along_m) + _detours_m(start.off_m, end.off_m))
        for straight_m, (start, end) in zip([*ways_m, 0.0], pairwise(spots), strict=True)
    ]
    points = [near(point, line[0][1]) for point in points]
    return Itinerary(list(stops), points, line, ways_m, speed_km_h)


def checked_itinerary(
    stops: Sequence[Stop], route: Sequence[Point], speed_km_h: float
) -> Itinerary:
    """The same, for what somebody has just entered. Raises `ExpectedError` past a limit."""
    if len(stops) > MAX_STOPS:
        raise ExpectedError(f"A walk may have at most {MAX_STOPS} stops. Split it into several.")
    for stop in stops:
        if stop.place.latitude is None:
            raise ExpectedError(f"{stop.place} has no position, so a walk cannot stop there.")
    itinerary = itinerary_of(stops, route, speed_km_h)
    check_distance(itinerary.distance_m)
    if itinerary.duration_s > MAX_DURATION_S:
        raise ExpectedError(
            f"A walk may take at most {MAX_DURATION_S // 3600} hours, "
            f"and this one takes {itinerary.duration_s / 3600:,.1f}."
        )
    return itinerary


def check_distance(length_m: float) -> None:
    if length_m > MAX_DISTANCE_M:
        raise ExpectedError(
            f"A walk may be at most {MAX_DISTANCE_M // 1000} km long, "
            f"and this one is {length_m / 1000:,.1f} km."
        )


def point_of(place: Place) -> Point:
    assert place.latitude is not None
    assert place.longitude is not None
    return place.latitude, place.longitude


def _detours_m(*offs_m: float) -> float:
    return sum(max(off_m - PASSING_M, 0) for off_m in offs_m)
