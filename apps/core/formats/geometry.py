"""The one point that stands for a shape."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from apps.core.formats.tables import CellError

DECIMALS = 7  # About a centimetre.

# Shapely checks nothing first, so JSON of the wrong shape fails in any of these ways.
_MALFORMED = (
    *(shapely.errors.ShapelyError, ArithmeticError, AttributeError),
    *(LookupError, RecursionError, TypeError, ValueError),
)


def point_of(geometry: Mapping[str, Any]) -> tuple[float, float] | None:
    """Return the latitude and longitude of a point on a GeoJSON geometry, unless it is empty.

    That is the middle of an area or a line. Of several parts, a marker goes before the largest.
    """
    try:
        whole = shape(geometry)
        if whole.is_empty:
            return None
        if isinstance(whole, shapely.Point):
            return whole.y, whole.x
        whole = _unwrapped(whole)
        middle = _middle(whole)
        longitude = middle.x - 360 if 180 < middle.x <= 360 else middle.x
        return round(middle.y, DECIMALS), round(longitude, DECIMALS)
    except _MALFORMED:
        raise CellError("its coordinates do not make a point, a line or a polygon.") from None


def _unwrapped(whole: BaseGeometry) -> BaseGeometry:
    """A shape that is narrower on a map from 0° to 360° lies across 180°."""
    points = shapely.get_coordinates(whole)
    if np.ptp(points[:, 0]) <= 180 or np.ptp(points[:, 0] % 360) >= 180:
        return whole
    return shapely.transform(whole, lambda xy: np.column_stack([xy[:, 0] % 360, xy[:, 1]]))


def _middle(whole: BaseGeometry) -> shapely.Point:
    match whole:
        case shapely.LineString():
            return whole.interpolate(0.5, normalized=True)
        case shapely.Polygon():
            # The centre of a crescent, or of a ring, is not part of it.
            centre = whole.centroid
            return centre if whole.intersects(centre) else whole.point_on_surface()
        case shapely.Point() | shapely.MultiPoint():
            return whole.point_on_surface()
    parts = [part for part in shapely.get_parts(whole) if not part.is_empty]
    return _middle(max(parts, key=lambda p: (isinstance(p, shapely.Point), p.area, p.length)))
