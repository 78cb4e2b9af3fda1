"""Lines on the globe, as (latitude, longitude) points. They may cross 180° or pass a pole."""

import math
from collections.abc import Sequence
from itertools import pairwise

from apps.catalog.geo import EARTH_RADIUS_M

Point = tuple[float, float]
Vector = tuple[float, float, float]

MIN_STEP_M = 10  # Less than this is a receiver's jitter while its owner stands still.


def vector_m(point: Point) -> Vector:
    """Return where the point is in space, from the middle of the Earth."""
    latitude, longitude = map(math.radians, point)
    ring_m = EARTH_RADIUS_M * math.cos(latitude)
    height_m = EARTH_RADIUS_M * math.sin(latitude)
    return ring_m * math.cos(longitude), ring_m * math.sin(longitude), height_m


def thinned(line: Sequence[Point], max_points: int) -> list[Point]:
    """Keep the ends, and of the rest only points a step apart, with as short a step as will do."""
    vectors = [vector_m(point) for point in line]
    kept, step_m = list(range(len(line))), float(MIN_STEP_M)
    while True:
        spaced = kept[:1]
        for index in kept[1:-1]:
            if math.dist(vectors[index], vectors[spaced[-1]]) >= step_m:
                spaced.append(index)
        kept = spaced + kept[1:][-1:]
        if len(kept) <= max_points:
            return [line[index] for index in kept]
        step_m *= 1.5


def near(point: Point, longitude: float) -> Point:
    """Return the same point, with its longitude counted on so that it is within 180° of this."""
    return point[0], point[1] + 360 * round((longitude - point[1]) / 360)


def unwrapped(line: Sequence[Point]) -> list[Point]:
    """Count on past 180°, so that a map draws each step the short way round."""
    points = list(line[:1])
    for point in line[1:]:
        points.append(near(point, points[-1][1]))
    return points


def split_at_180(line: Sequence[Point]) -> list[list[Point]]:
    """Return the line in pieces that each lie within -180 to 180, as GeoJSON wants it."""
    points = [near(point, 0) for point in line]
    pieces = [points[:1]]
    for start, end in pairwise(points):
        if abs(end[1] - start[1]) > 180:
            edge, width = math.copysign(180, start[1]), near(end, start[1])[1] - start[1]
            share = (edge - start[1]) / width if width else 0
            latitude = start[0] + share * (end[0] - start[0])
            pieces[-1].append((latitude, edge))
            pieces.append([(latitude, -edge)])
        pieces[-1].append(end)
    return pieces
