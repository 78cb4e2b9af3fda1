"""Positions on the globe."""

import math

EARTH_RADIUS_M = 6_371_008.8
FARTHEST_M = math.pi * EARTH_RADIUS_M

Span = tuple[float, float]


def longitude_spans(west: float, east: float) -> list[Span]:
    """Return a map's width as one or two spans within -180 to 180.

    A map may give any numbers, as it counts on past 180°. A box from 170 to -170 crosses that line.
    """
    if east - west >= 360:
        return [(-180, 180)]
    start = (west + 180) % 360 - 180
    end = start + (east - west) % 360
    return [(start, end)] if end < 180 else [(start, 180), (-180, end - 360)]


def distance_m(latitude: float, longitude: float, to_latitude: float, to_longitude: float) -> float:
    """Return the great-circle distance, which is within 0.6% of that on the real Earth."""
    start, end = math.radians(latitude), math.radians(to_latitude)
    across = math.sin(math.radians(to_longitude - longitude) / 2) ** 2
    haversine = math.sin((end - start) / 2) ** 2 + math.cos(start) * math.cos(end) * across
    return 2 * EARTH_RADIUS_M * math.asin(min(math.sqrt(haversine), 1))


def box_around(latitude: float, longitude: float, radius_m: float) -> tuple[Span, list[Span]]:
    """Return the latitudes and the longitudes between which a circle lies."""
    angle = (radius_m + 1) / EARTH_RADIUS_M  # A metre more, against rounding.
    latitudes = latitude - math.degrees(angle), latitude + math.degrees(angle)
    if latitudes[0] <= -90 or latitudes[1] >= 90:  # It holds a pole, and so every longitude.
        return latitudes, [(-180, 180)]
    reach = math.degrees(math.asin(min(math.sin(angle) / math.cos(math.radians(latitude)), 1)))
    return latitudes, longitude_spans(longitude - reach, longitude + reach)
