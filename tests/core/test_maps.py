import json

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from apps.core import sheets
from apps.core.exceptions import ExpectedError
from apps.core.formats.geometry import point_of
from tests.catalog.files import feature, geojson, kml, zipped

COLUMNS = {"name": [], "latitude": [], "longitude": [], "year": []}
POINT = "<Point><coordinates>\n 12.4, 51.3,0 </coordinates></Point>"
YEAR = '<ExtendedData><Data name="Year"><value>1248</value></Data></ExtendedData>'
GPX = '<gpx><wpt lat="51.3" lon="12.4"><name>Kölner Dom</name></wpt><trk/><rte/><rte/></gpx>'
SQUARE = "12,51 13,51 13,52 12,52 12,51"


def parse(name, data):
    return sheets.parse_sheet(name, data, COLUMNS, [["name"]])


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.geojson", geojson(feature(Name="Kölner Dom", year=1248.0, latitude=9))),
        ("a.json", json.dumps(feature(tags={"name": "Kölner Dom"}, year=1248)).encode("utf-16")),
        ("a.KML", kml(f"<name><![CDATA[Kölner Dom]]></name>{YEAR}{POINT}")),
        ("a.kmz", zipped({"._a.kml": "", "a.kml": kml(f"<name>Kölner Dom</name>{YEAR}{POINT}")})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_gives_the_same_row(name, data):
    (row,) = parse(name, data).rows
    assert row.cells == dict(zip(COLUMNS, ["Kölner Dom", "51.3", "12.4", "1248"], strict=True))


def test_waypoints_are_places_and_tracks_are_reported():
    sheet = parse("a.gpx", GPX.encode())
    assert [row.cells["latitude"] for row in sheet.rows] == ["51.3"]
    assert [note.split(" passed")[0] for note in sheet.notes] == ["1 track is", "2 routes are"]


@pytest.mark.parametrize(
    ("shape", "coordinates", "point"),
    [
        ("Polygon", [box(12, 51, 13, 52)], (51.5, 12.5)),
        ("Polygon", [box(179, -17, -177, -16)], (-16.5, -179)),
        ("LineString", [[0, 0], [1, 0], [1, 3]], (1, 1)),
        ("LineString", [[177, 0, 5], [-179, 0, 9]], (0, 179)),
        ("MultiPolygon", [[box(0, 0, 1, 1)], [box(10, 10, 14, 14)]], (12, 12)),
        ("MultiPoint", [[0, 0], [2, 2], [5, 5]], (2, 2)),
        ("Polygon", [], None),
    ],
)
def test_a_shape_becomes_its_middle(shape, coordinates, point):
    assert point_of({"type": shape, "coordinates": coordinates}) == point


def test_the_point_of_a_ring_is_not_in_its_hole():
    ring = {"type": "Polygon", "coordinates": [box(0, 0, 9, 9), box(1, 1, 8, 8)]}
    latitude, longitude = point_of(ring)
    assert shapely.geometry.shape(ring).contains(shapely.Point(longitude, latitude))


@given(st.integers(-180, 179), st.integers(-80, 80), st.integers(1, 100))
def test_a_box_anywhere_on_earth_gives_its_centre(west, south, width):
    east = (west + width + 180) % 360 - 180
    latitude, longitude = point_of(
        {"type": "Polygon", "coordinates": [box(west, south, east, south + 2)]}
    )
    assert abs(longitude) <= 180
    assert (latitude, longitude % 360) == (south + 1, (west + width / 2) % 360)


def test_a_placemarks_own_marker_goes_before_its_outline():
    ring = f"<LinearRing><coordinates>{SQUARE}</coordinates></LinearRing>"
    area = f"<Polygon><outerBoundaryIs>{ring}</outerBoundaryIs></Polygon>"
    shapes = [area, f"<MultiGeometry>{area}{POINT}</MultiGeometry>", ""]
    rows = parse("a.kml", kml(*(f"<name>A</name>{shape}" for shape in shapes))).rows
    assert [row.cells.get("latitude") for row in rows] == ["51.5", "51.3", None]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.geojson", b'{"features": [', "not valid JSON.*line 1"),
        ("a.geojson", b"[" * 100_000, "not valid JSON"),
        ("a.geojson", b'{"type": "Topology"}', "not GeoJSON"),
        ("a.geojson", geojson(feature(), feature([1])), "feature 2: its coordinates"),
        ("a.geojson", geojson(feature(kind="bench")), "no feature has the property “name”"),
        ("a.geojson", geojson(crs={"properties": {"name": "EPSG:1"}}), "Export it in WGS 84"),
        ("a.kml", kml(POINT.replace(".", ",")), "placemark 1: its coordinates"),
        ("a.kml", b"<kml><Placemark>", "not well-formed"),
        ("a.gpx", b"<gpx><trk/></gpx>", "no waypoints"),
        ("a.gpx", b'<!DOCTYPE gpx [<!ENTITY a "aaaa">]><gpx>&a;</gpx>', "entities"),
        ("a.kml", b'<!DOCTYPE kml [<!ENTITY a SYSTEM "notes.txt">]><kml>&a;</kml>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_map_is_refused_with_its_cause(name, data, message):
    with pytest.raises(ExpectedError, match=f"{name}.*{message}"):
        parse(name, data)


ANYTHING = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3), st.lists, max_leaves=12
)
SHAPES = ["Point", "MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon", None]


@given(ANYTHING, st.sampled_from(SHAPES), ANYTHING)
def test_any_feature_is_read_or_refused(coordinates, shape, year):
    try:
        sheet = parse("a.json", geojson(feature(coordinates, shape, name="A", year=year)))
        assert sheet.rows[0].cells["name"] == "A"
    except ExpectedError as error:
        assert str(error).startswith("a.json, feature 1")  # noqa: PT017
