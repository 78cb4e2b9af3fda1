"""A GPX file's line, and the published places that it passes."""

from itertools import pairwise
from typing import IO

from defusedxml.ElementTree import XMLParser

from apps.catalog.geo import box_around, distance_m
from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.core.formats.maps import reading_xml
from apps.core.lookups import in_any_range
from apps.guides.itineraries import MAX_STOPS, check_distance
from apps.guides.models import Stop
from apps.guides.planning.lines import Point, thinned

MAX_BYTES = 20_000_000
MAX_POINTS = 100_000
MAX_ELEMENTS = 1_000_000
MAX_DEPTH = 50
MAX_ROUTE_POINTS = 2000
MIN_PASSING_M, MAX_PASSING_M = 5, 500


class _Points:
    """A parser's target that keeps the points alone: a whole tree is ten times the file's size."""

    def __init__(self, name: str) -> None:
        self.name, self.depth, self.elements = name, 0, 0
        # A file with a track often repeats it as a route, and marks sights as waypoints.
        self.by_kind: dict[str, list[Point]] = {"trkpt": [], "rtept": [], "wpt": []}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        kind = tag.rpartition("}")[2]
        if self.depth == 0 and kind != "gpx":
            raise ExpectedError(f"{self.name}: this is XML, but not GPX.")
        self.depth, self.elements = self.depth + 1, self.elements + 1
        if self.depth > MAX_DEPTH or self.elements > MAX_ELEMENTS:
            raise ExpectedError(f"{self.name}: it has too many elements. Export the track alone.")
        if (points := self.by_kind.get(kind)) is not None:
            if len(points) == MAX_POINTS:
                raise ExpectedError(f"{self.name}: it may have at most {MAX_POINTS:,} points.")
            points.append(self._point(attributes, len(points) + 1))

    def end(self, tag: str) -> None:
        self.depth -= 1

    def close(self) -> list[Point]:
        return next((points for points in self.by_kind.values() if len(points) > 1), [])

    def _point(self, attributes: dict[str, str], number: int) -> Point:
        try:
            latitude, longitude = float(attributes["lat"]), float(attributes["lon"])
        except (KeyError, ValueError):
            raise ExpectedError(f"{self.name}: point {number} lacks a lat or a lon.") from None
        if abs(latitude) <= 90 and abs(longitude) <= 180:
            return round(latitude, 6), round(longitude, 6)
        hint = " Are they swapped?" if abs(longitude) <= 90 and abs(latitude) <= 180 else ""
        raise ExpectedError(
            f"{self.name}: point {number} has the latitude {latitude:g} and the longitude "
            f"{longitude:g}, which is not on Earth.{hint}"
        )


def read_route(name: str, file: IO[bytes]) -> list[Point]:
    """Join the file's tracks in order, or with none its routes, or with none its waypoints."""
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise ExpectedError(f"{name}: a GPX file may have at most {MAX_BYTES // 10**6} MB.")
    with reading_xml(name):
        parser = XMLParser(target=_Points(name))
        parser.feed(data.lstrip())
        line = parser.close()
    if not line:
        raise ExpectedError(f"{name}: it has no track or route of two or more points.")
    steady = thinned(line, MAX_POINTS)  # Without its jitter.
    check_distance(sum(distance_m(*start, *end) for start, end in pairwise(steady)))
    return thinned(steady, MAX_ROUTE_POINTS)


def stops_along(route: list[Point], passing_m: float, visit_s: int) -> list[Stop]:
    """Return a stop for each published place that the route passes, where it first does."""
    from apps.guides.planning.routes import Route  # Here, to keep numpy out of start-up.

    measured = Route(route)
    reach_m = max(distance_m(*route[0], *point) for point in route) + passing_m
    latitudes, spans = box_around(*route[0], reach_m)
    within = in_any_range("longitude", spans)
    around = Place.objects.filter(within, latitude__range=latitudes, is_published=True)
    rows = list(around.order_by().values_list("pk", "latitude", "longitude"))
    points = [(latitude or 0, longitude or 0) for _, latitude, longitude in rows]
    passed = measured.passed(points, passing_m)
    if len(passed) > MAX_STOPS:
        raise ExpectedError(
            f"The route comes within {passing_m:g} m of {len(passed):,} places, and a walk may "
            f"have at most {MAX_STOPS} stops. Ask for places nearer to it, or split it."
        )
    passed.sort(key=lambda row: (measured.first_pass_m(points[row], passing_m), rows[row][0]))
    place_ids = [rows[row][0] for row in passed]
    places = around.in_bulk(place_ids)
    return [Stop(place=places[pk], visit_s=visit_s) for pk in place_ids if pk in places]
