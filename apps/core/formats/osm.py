"""OpenStreetMap's nodes, ways and relations, as Overpass gives them, as GeoJSON features."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from apps.core.formats.geometry import MALFORMED
from apps.core.formats.tables import CellError

TYPES = {"node", "way", "relation"}


def features(elements: Iterable[Any]) -> Iterator[dict[str, Any]]:
    """Those without tags only give others their shape."""
    try:
        known: dict[tuple[str, str], Any] = {}
        for element in elements:  # A node may be listed again, bare, as a corner of a way.
            known.setdefault((element["type"], str(element["id"])), element).update(element)
        for (kind, number), element in known.items():
            if tags := element.get("tags"):
                geometry = _geometry(element, known)
                yield {"id": f"{kind}/{number}", "properties": tags, "geometry": geometry}
    except MALFORMED:
        raise CellError("it is not an OpenStreetMap node, way or relation.") from None


def from_xml(element: Element) -> dict[str, Any]:
    """Return the element as Overpass writes it in JSON."""
    found: dict[str, Any] = {"type": element.tag}
    found |= {key: element.get(key) for key in ("id", "ref", "lat", "lon") if element.get(key)}
    for child in element:
        match child.tag:
            case "tag":
                found.setdefault("tags", {})[child.get("k")] = child.get("v")
            case "nd" if "lat" in child.attrib:
                found.setdefault("geometry", []).append(child.attrib)
            case "nd":
                found.setdefault("nodes", []).append(child.get("ref"))
            case "member":
                found.setdefault("members", []).append(from_xml(child) | child.attrib)
            case "center" | "bounds":
                found[child.tag] = child.attrib
    return found


def _geometry(element: Any, known: Mapping[tuple[str, str], Any]) -> dict[str, Any] | None:
    if "lat" in (point := element.get("center", element)):
        return {"type": "Point", "coordinates": _xy(point)}
    corners = element.get("geometry") or [
        known.get(("node", str(number))) for number in element.get("nodes", ())
    ]
    if line := [_xy(corner) for corner in corners if corner and "lat" in corner]:
        if len(line) > 3 and line[0] == line[-1]:
            return {"type": "Polygon", "coordinates": [line]}
        return {"type": "LineString" if line[1:] else "MultiPoint", "coordinates": line}
    members = (
        known.get((member["type"], str(member["ref"])), {}) | member
        for member in element.get("members", ())
        if member["type"] != "relation" and member.get("role") != "inner"
    )
    if parts := [part for member in members if (part := _geometry(member, known))]:
        return {"type": "GeometryCollection", "geometries": parts}
    if box := element.get("bounds"):
        ends = [(float(box[f"{end}lon"]), float(box[f"{end}lat"])) for end in ("min", "max")]
        return {"type": "LineString", "coordinates": ends}
    return None


def _xy(point: Mapping[str, Any]) -> tuple[float, float]:
    return float(point["lon"]), float(point["lat"])
