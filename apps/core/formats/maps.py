"""GeoJSON, KML and GPX, each as a table with a row for every feature."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from apps.core.exceptions import ExpectedError
from apps.core.formats.geometry import point_of
from apps.core.formats.tables import CellError, Problems, Row, title_key

T = TypeVar("T")
Properties = Iterable[tuple[str, object]]

MAX_XML_DEPTH = 100

# WGS 84, and the European and American systems that lie within a metre or two of it.
_DEGREES = re.compile(r"CRS:?84|\b(4326|4979|4258|4269)\b")
_OSM_ID = re.compile(r"(node|way|relation)/\d+")
# OpenStreetMap says what a thing is under one of several keys.
_OSM_KINDS = ["historic", "tourism", "amenity", "leisure", "natural", "man_made", "building"]


class FeatureTable:
    """A column for each property that any feature has. Of two with one name, the first counts."""

    header_row: int | None = None

    def __init__(
        self, name: str, unit: str, features: Sequence[T], read: Callable[[T], Properties]
    ) -> None:
        if not features:
            raise ExpectedError(f"{name}: it has no {unit}s, so there are no places in it.")
        self.unit = unit
        self.titles: list[str] = []
        self.notes: list[str] = []
        self._features: list[dict[int, str]] = []
        problems, key = Problems(name, unit), cache(title_key)
        positions: dict[str, int] = {}
        for number, feature in enumerate(features, start=1):
            cells: dict[int, str] = {}
            self._features.append(cells)
            with problems.at(number):
                for title, value in read(feature):
                    if text := _text(value):
                        if key(title) not in positions:
                            positions[key(title)] = len(self.titles)
                            self.titles.append(_text(title))
                        cells.setdefault(positions[key(title)], text)
        problems.raise_any()

    def rows(self, positions: Mapping[str, int], problems: Problems) -> Iterator[Row]:
        for number, cells in enumerate(self._features, start=1):
            yield Row(number, {column: cells[i] for column, i in positions.items() if i in cells})


def read_geojson(name: str, text: str) -> FeatureTable:
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise ExpectedError(f"{name}: this is not valid JSON ({error}).") from error
    match document:
        case {"crs": {"properties": {"name": str(system)}}} if not _DEGREES.search(system):
            raise ExpectedError(
                f"{name}: its coordinates are in {system}. Export it in WGS 84 (EPSG:4326)."
            )
        case {"features": list(features)} | list(features):
            return FeatureTable(name, "feature", features, _feature)
        case {"type": "Feature"}:
            return FeatureTable(name, "feature", [document], _feature)
    raise ExpectedError(f"{name}: this is JSON, but not GeoJSON: it has no “features”.")


@contextmanager
def reading_xml(name: str) -> Iterator[None]:
    """Tell the user what is wrong with a file that defusedxml refuses."""
    try:
        yield
    except DefusedXmlException as error:
        raise ExpectedError(f"{name}: it declares XML entities, which are not read.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise ExpectedError(f"{name}: this is not well-formed XML ({error}).") from error


def read_xml(name: str, data: bytes) -> FeatureTable:
    """Read KML's placemarks or GPX's waypoints."""
    with reading_xml(name):
        root = ElementTree.fromstring(data.lstrip())
    if _nests_too_deep(root):
        raise ExpectedError(f"{name}: it may nest at most {MAX_XML_DEPTH} levels deep.")
    if root.tag.rpartition("}")[2] == "gpx":
        table = FeatureTable(name, "waypoint", root.findall("{*}wpt"), _waypoint)
        others = {"track": "{*}trk", "route": "{*}rte"}
    else:
        table = FeatureTable(name, "placemark", root.findall(".//{*}Placemark"), _placemark)
        others = {"link": ".//{*}NetworkLink", "overlay": ".//{*}GroundOverlay"}
    for noun, path in others.items():
        if count := len(root.findall(path)):
            passed = f"1 {noun} is" if count == 1 else f"{count:,} {noun}s are"
            table.notes.append(f"{passed} passed over: only {table.unit}s are places.")
    return table


def _nests_too_deep(root: Element) -> bool:
    """Each placemark is searched to its full depth, so nested ones would take quadratic time."""
    level = [root]
    for _ in range(MAX_XML_DEPTH):
        level = [child for element in level for child in element]
    return bool(level)


def _feature(feature: object) -> Properties:
    if not isinstance(feature, dict) or not feature.keys() & {"geometry", "properties"}:
        raise CellError("it is not a GeoJSON feature, with a geometry and properties.")
    if not isinstance(properties := feature.get("properties") or {}, dict):
        raise CellError("its properties are not an object.")
    if isinstance(properties.get("tags"), dict):  # Some OpenStreetMap exports nest them.
        properties = properties.pop("tags") | properties
    yield from _position(feature.get("geometry"))
    # Other ids only number the file's features, and would claim the places of another file.
    if osm_id := _OSM_ID.fullmatch(str(properties.get("@id", feature.get("id")))):
        properties.pop("@id", None)
        kinds = (properties[key] for key in _OSM_KINDS if properties.get(key, "yes") != "yes")
        yield "OSM id", osm_id[0]
        yield "OSM kind", str(next(kinds, "")).replace("_", " ")
    yield from properties.items()


def _placemark(placemark: Element) -> Properties:
    yield "name", _inner_text(placemark.find("{*}name"))
    parts = list(_kml_geometries(placemark))
    collection = {"type": "GeometryCollection", "geometries": parts}
    yield from _position(parts[0] if len(parts) == 1 else collection)
    # Google My Maps writes the data a second time as the description, so the data goes first.
    for data in placemark.iterfind("{*}ExtendedData//{*}Data"):
        yield data.get("name", ""), _inner_text(data.find("{*}value"))
    for data in placemark.iterfind("{*}ExtendedData//{*}SimpleData"):
        yield data.get("name", ""), data.text
    yield "description", _inner_text(placemark.find("{*}description"))


def _kml_geometries(placemark: Element) -> Iterator[dict[str, Any]]:
    for point in placemark.iterfind(".//{*}Point/{*}coordinates"):
        if len(points := _kml_points(point)) > 1:
            raise CellError("its point has several positions. Write longitude,latitude.")
        yield from ({"type": "Point", "coordinates": xy} for xy in points)
    for line in placemark.iterfind(".//{*}LineString/{*}coordinates"):
        yield {"type": "LineString", "coordinates": _kml_points(line)}
    for polygon in placemark.iterfind(".//{*}Polygon"):
        outer = polygon.findall("{*}outerBoundaryIs//{*}coordinates")
        holes = polygon.findall("{*}innerBoundaryIs//{*}coordinates")
        yield {"type": "Polygon", "coordinates": [_kml_points(ring) for ring in outer + holes]}
    if track := [(xyz.text or "").split()[:2] for xyz in placemark.iterfind(".//{*}coord")]:
        yield {"type": "LineString" if track[1:] else "MultiPoint", "coordinates": track}


def _kml_points(coordinates: Element) -> list[tuple[float, float]]:
    text = ",".join(part.strip() for part in (coordinates.text or "").split(","))
    try:
        points = [[float(number) for number in point.split(",")] for point in text.split()]
        if all(len(point) <= 3 for point in points):  # More numbers mean decimal commas.
            return [(x, y) for x, y, *_ in points]
    except ValueError:
        pass
    raise CellError(f"its coordinates “{text[:40]}” are not longitude,latitude.")


def _waypoint(waypoint: Element) -> Properties:
    yield "name", waypoint.findtext("{*}name")
    yield "latitude", waypoint.get("lat")
    yield "longitude", waypoint.get("lon")
    yield "description", _inner_text(waypoint.find("{*}desc"))
    yield "description", _inner_text(waypoint.find("{*}cmt"))
    yield "type", waypoint.findtext("{*}type")
    yield "symbol", waypoint.findtext("{*}sym")


def _position(geometry: Any) -> Properties:
    point = point_of(geometry) if geometry else None
    return zip(["latitude", "longitude"], point, strict=True) if point else ()


def _inner_text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def _text(value: object) -> str:
    match value:
        case None | dict():
            return ""
        case list():
            return ";".join(filter(None, (_text(v) for v in value if not isinstance(v, list))))
        case float() if value.is_integer():
            return str(int(value))
    # JSON can spell half a character, or a NUL, and a database stores neither.
    return str(value).encode(errors="replace").decode().replace("\0", "").strip()
