"""Map files in JSON and XML, each as a table with a row for every feature."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from shapely.geometry.base import BaseGeometry

from apps.core.exceptions import ExpectedError
from apps.core.formats import osm
from apps.core.formats.geometry import packed, point_of, projection_from
from apps.core.formats.tables import (
    MAX_ROWS,
    CellError,
    Problems,
    Row,
    TooManyRowsError,
    title_key,
)
from apps.core.formats.text import Text

if TYPE_CHECKING:
    from pyproj import Transformer

T = TypeVar("T")
Properties = Iterable[tuple[str, object]]

MAX_XML_DEPTH = 100

# What a file may hold beside its places, by tag.
_PASSED_OVER = {"trk": "track", "rte": "route", "NetworkLink": "link", "GroundOverlay": "overlay"}
# Objects whose members are the feature's own, as in Google's and OpenStreetMap's exports.
_NESTED = {"tags", "location", "address", "position", "geo", "geo coordinates", "coordinates"}
_OSM_ID = re.compile(r"(node|way|relation)/\d+")
# OpenStreetMap says what a thing is under one of several keys.
_OSM_KINDS = ["historic", "tourism", "amenity", "leisure", "natural", "man_made", "building"]


class FeatureTable:
    """A column for each property that any feature has. Of two with one name, the first counts."""

    header_row: int | None = None

    def __init__(
        self, name: str, unit: str, features: Iterable[T], read: Callable[[T], Properties]
    ) -> None:
        self.unit = unit
        self.titles: list[str] = []
        self.notes: list[str] = []
        self._features: list[dict[int, str]] = []
        self._positions: dict[str, int] = {}
        self._key = cache(title_key)
        problems = Problems(name, unit)
        try:
            for number, feature in enumerate(features, start=1):
                if number > MAX_ROWS:
                    raise TooManyRowsError(name, MAX_ROWS, unit)
                with problems.at(number):
                    self._features.append(self._cells(read(feature)))
        except CellError as error:  # One feature cannot be told from the next.
            raise ExpectedError(f"{name}: {error}") from error
        problems.raise_any()
        if not self._features:
            raise ExpectedError(f"{name}: it has no {unit}s, so there are no places in it.")

    def _cells(self, properties: Properties) -> dict[int, str]:
        cells: dict[int, str] = {}
        for title, value in properties:
            if text := _text(value):
                if (key := self._key(title)) not in self._positions:
                    self._positions[key] = len(self.titles)
                    self.titles.append(_text(title))
                cells.setdefault(self._positions[key], text)
        return cells

    def rows(self, positions: Mapping[str, int], problems: Problems) -> Iterator[Row]:
        for number, cells in enumerate(self._features, start=1):
            yield Row(number, {column: cells[i] for column, i in positions.items() if i in cells})


def read_json(name: str, data: bytes) -> FeatureTable:
    """Read GeoJSON, Overpass's or ArcGIS's JSON, or a plain list of objects."""
    try:
        document = json.loads(Text(name, data, "JSON").read(), strict=False, object_hook=packed)
    except (ValueError, RecursionError) as error:
        raise ExpectedError(f"{name}: this is not valid JSON ({error}).") from error
    read = partial(read_feature, projection=declared_projection(name, _system_of(document)))
    match document:
        case {"features": list(features)} | list(features):
            if len(features) > MAX_ROWS:
                raise TooManyRowsError(name, MAX_ROWS, "feature")
            features.reverse()  # So that each is freed as soon as it is read.
            return FeatureTable(
                name, "feature", (features.pop() for _ in range(len(features))), read
            )
        case {"type": "Feature"}:
            return FeatureTable(name, "feature", [document], read)
        case {"elements": list(elements)}:
            table = FeatureTable(name, "element", osm.features(elements), read)
            if remark := _text(document.get("remark")):  # Such as that the query ran out of time.
                table.notes.append(f"it may be incomplete, since it says “{remark[:200]}”.")
            return table
    raise ExpectedError(f"{name}: this is JSON, but not GeoJSON: it has no “features”.")


def declared_projection(name: str, system: str) -> "Transformer | None":
    try:
        return projection_from(system) if system.strip() else None
    except CellError as error:
        raise ExpectedError(f"{name}: {error}") from error


def _system_of(document: object) -> str:
    match document:
        case {"crs": {"properties": {"name": str(system)}} | str(system)}:
            return system
        case {"spatialReference": {"wkt": str(system)}}:
            return system
        case {"crs": {"properties": {"code": code}}} | {"spatialReference": {"latestWkid": code}}:
            return f"EPSG:{code}"
        case {"spatialReference": {"wkid": int(code)}}:
            return f"{'EPSG' if code < 32768 else 'ESRI'}:{code}"
    return ""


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
    """Read KML's placemarks, GPX's waypoints or OpenStreetMap's elements."""
    data = data.lstrip()
    seen: Counter[str] = Counter()
    with reading_xml(name):
        _, root = next(ElementTree.iterparse(io.BytesIO(data), ["start"]))
    if _tag(root) == "osm":
        elements = map(osm.from_xml, _elements(name, data, osm.TYPES, seen))
        table = FeatureTable(name, "element", osm.features(elements), read_feature)
    elif _tag(root) == "gpx":
        table = FeatureTable(name, "waypoint", _elements(name, data, {"wpt"}, seen), _waypoint)
    else:
        placemarks = _elements(name, data, {"Placemark"}, seen)
        table = FeatureTable(name, "placemark", placemarks, _placemark)
    for tag, noun in _PASSED_OVER.items():
        if count := seen[tag]:
            passed = f"1 {noun} is" if count == 1 else f"{count:,} {noun}s are"
            table.notes.append(f"{passed} passed over: only {table.unit}s are places.")
    return table


def _elements(name: str, data: bytes, tags: set[str], seen: Counter[str]) -> Iterator[Element]:
    """Yield the elements with these tags, and count the others. None stays in memory."""
    path: list[Element] = []
    inside = 0
    with reading_xml(name):
        for event, element in ElementTree.iterparse(io.BytesIO(data), ["start", "end"]):
            is_wanted = (tag := _tag(element)) in tags
            if event == "start":
                path.append(element)
                inside += is_wanted
                if len(path) > MAX_XML_DEPTH:
                    raise ExpectedError(f"{name}: it may nest at most {MAX_XML_DEPTH} levels deep.")
                continue
            path.pop()
            inside -= is_wanted
            seen[tag] += 1
            if is_wanted:
                yield element
            if path and not inside:
                path[-1].remove(element)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def read_feature(feature: object, projection: "Transformer | None" = None) -> Properties:
    if not isinstance(feature, dict):
        raise CellError("it is not a GeoJSON feature, with a geometry and properties.")
    has_own = feature.keys() & {"properties", "attributes"}
    properties = (feature.get("properties") or feature.get("attributes")) if has_own else feature
    if not isinstance(properties := properties or {}, dict):
        raise CellError("its properties are not an object.")
    # Databases put GeoJSON under any name. Flattened, its longitude would pass for the latitude.
    shapes = {key: value for key, value in properties.items() if _is_shape(value)}
    geometry = feature.get("geometry") or next(iter(shapes.values()), None)
    properties = _flattened({key: value for key, value in properties.items() if key not in shapes})
    yield from _position(_as_geojson(geometry), projection)
    # Other ids only number the file's features, and would claim the places of another file.
    if osm_id := _OSM_ID.fullmatch(str(properties.get("@id", feature.get("id")))):
        properties.pop("@id", None)
        kinds = (properties[key] for key in _OSM_KINDS if properties.get(key, "yes") != "yes")
        yield "OSM id", osm_id[0]
        yield "OSM kind", str(next(kinds, "")).replace("_", " ")
    yield from properties.items()


def _is_shape(value: object) -> bool:
    return isinstance(value, BaseGeometry) or (
        isinstance(value, dict) and value.get("type") == "Point" and "coordinates" in value
    )


def _flattened(properties: dict[str, Any]) -> dict[str, Any]:
    nested = {k: v for k, v in properties.items() if isinstance(v, dict) and k.lower() in _NESTED}
    flat = {key: value for key, value in properties.items() if key not in nested}
    for inner in nested.values():
        flat |= {key: value for key, value in _flattened(inner).items() if not flat.get(key)}
    return flat


def _as_geojson(geometry: Any) -> Any:
    """ArcGIS has its own words for shapes."""
    match geometry:
        case {"x": None | "NaN"}:
            return None
        case {"x": x, "y": y}:
            return {"type": "Point", "coordinates": [x, y]}
        case {"points": points}:
            return {"type": "MultiPoint", "coordinates": points}
        case {"paths": paths}:
            return {"type": "MultiLineString", "coordinates": paths}
        case {"rings": list(rings)}:
            return {"type": "MultiPolygon", "coordinates": [[ring] for ring in rings]}
    return geometry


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
    yield "address", _inner_text(placemark.find("{*}address"))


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


def _position(geometry: Any, projection: "Transformer | None" = None) -> Properties:
    point = point_of(geometry, projection) if geometry else None
    return zip(["latitude", "longitude"], point, strict=True) if point else ()


def _inner_text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def _text(value: object) -> str:
    match value:
        case None | dict() | BaseGeometry():
            return ""
        case list():
            return ";".join(filter(None, (_text(v) for v in value if not isinstance(v, list))))
        case float() if value.is_integer():
            return str(int(value))
    # JSON can spell half a character, or a NUL, and a database stores neither.
    return str(value).encode(errors="replace").decode().replace("\0", "").strip()
