"""The one point that stands for a shape, in WGS 84."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import shapely
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from apps.core.formats.tables import CellError

if TYPE_CHECKING:
    from pyproj import Transformer

DECIMALS = 7  # About a centimetre.
BEYOND_AREA_DEGREES = 20  # A country may stretch one zone over all its land, as Norway does.

# Shapely checks nothing first, so JSON of the wrong shape fails in any of these ways.
MALFORMED = (
    *(shapely.errors.ShapelyError, ArithmeticError, AttributeError),
    *(LookupError, RecursionError, TypeError, ValueError),
)
_NO_SHAPE = "its coordinates do not make a point, a line or a polygon."

# GeoJSON, Shapely's own, or well-known text.
Geometry: TypeAlias = Mapping[str, Any] | BaseGeometry | str


@lru_cache(32)
def projection_from(system: str) -> "Transformer | None":
    """Return the way to WGS 84 from a system's code, name or definition, if it is another."""
    import pyproj  # Takes 0.1 s, which files in degrees need not pay.

    try:
        crs = pyproj.CRS.from_user_input(system)
        if crs.equals("EPSG:4326", ignore_axis_order=True):
            return None
        return pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    except (pyproj.exceptions.ProjError, UnicodeError):
        raise CellError(
            f"the coordinate system “{system[:60]}” is unknown. Export it in WGS 84 (EPSG:4326)."
        ) from None


def point_of(
    geometry: Geometry, projection: "Transformer | None" = None
) -> tuple[float, float] | None:
    """Return the latitude and longitude of a point on a geometry, unless it is empty.

    That is the middle of an area or a line. Of several parts, a marker goes before the largest.
    """
    try:
        whole = _shape(geometry)
        if whole.is_empty:
            return None
        if isinstance(whole, shapely.Point) and not projection:
            return whole.y, whole.x
        middle = _middle(whole if projection else _unwrapped(whole))
        x, y = middle.x, middle.y
    except MALFORMED:
        raise CellError(_NO_SHAPE) from None
    if projection:
        x, y = _projected(x, y, projection)
    return round(y, DECIMALS), round(x - 360 if 180 < x <= 360 else x, DECIMALS)


def packed(member: dict[str, Any]) -> object:
    """Swap a GeoJSON line or area for Shapely's, which takes a fifth of the memory."""
    if "coordinates" in member and member.get("type") != "Point" and len(member) <= 3:
        with suppress(*MALFORMED):  # It is reported later, with its feature's number.
            return shape(member)
    return member


def _shape(geometry: Geometry) -> BaseGeometry:
    if isinstance(geometry, str):
        return shapely.from_geojson(geometry) if geometry[0] == "{" else shapely.from_wkt(geometry)
    return geometry if isinstance(geometry, BaseGeometry) else shape(geometry)


def _projected(x: float, y: float, projection: "Transformer") -> tuple[float, float]:
    system = projection.source_crs
    assert system
    if x == y == 0:  # "Not known", in any system.
        return 0, 0
    if system.is_projected and abs(x) <= 180 and abs(y) <= 90:
        raise CellError(f"its coordinates look like degrees, but are said to be in {system.name}.")
    longitude, latitude = projection.transform(x, y)
    if not np.isfinite(longitude + latitude):
        raise CellError(f"its coordinates lie outside {system.name}.")
    if system.is_projected and (area := system.area_of_use):
        half_width = ((area.east - area.west) % 360 or 360) / 2
        aside = abs((longitude - area.west - half_width + 180) % 360 - 180) - half_width
        if max(aside, area.south - latitude, latitude - area.north) > BEYOND_AREA_DEGREES:
            raise CellError(f"its coordinates lie far outside {system.name}. Are x and y swapped?")
    return longitude, latitude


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
