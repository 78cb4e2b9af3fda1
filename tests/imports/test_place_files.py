"""Places as tourist offices keep them: the sample cases, and the same faults in other files."""

import csv
import io
import json

import pytest
from openpyxl import Workbook
from pyproj import CRS, Transformer

from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.imports.places.addresses import whereabouts
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from tests.catalog import files
from tests.catalog.files import feature, geojson, kml, zipped
from tests.imports.test_places import export

pytestmark = pytest.mark.django_db

DOM = {"name": "Dom", "latitude": 47.8, "longitude": 13.04}
ROWS = [["name", "lat", "lon"], ["Dom", 47.8, 13.04]]
CSV = "name,lat,lon\nDom,47.8,13.04\n"
RING = [(13.03, 47.79), (13.03, 47.81), (13.05, 47.81), (13.05, 47.79), (13.03, 47.79)]
CORNERS = [{"type": "node", "id": i, "lon": x, "lat": y} for i, (x, y) in enumerate(RING[:4])]
OUTLINE = [{"lon": x, "lat": y} for x, y in RING]
NOWHERE = {"latitude": None, "longitude": None}


def load(name, data):
    """Import the file, and return the report's notes."""
    import_places(name, data.encode() if isinstance(data, str) else data, progress := Progress())
    return " ".join(progress.notes)


def assert_place(expected):
    (stored,) = Place.objects.filter(name=expected["name"]).values(*expected)
    assert stored == pytest.approx(expected, abs=0.001)


def projected(code, point=(13.04, 47.8)):
    return Transformer.from_crs(4326, code, always_xy=True).transform(*point)


def overpass(*others, **element):
    return json.dumps({"elements": [{"id": 9, "tags": {"name": "Dom"}, **element}, *others]})


def place(name, latitude, longitude, **others):
    return {"name": name, "latitude": latitude, "longitude": longitude, **others}


@pytest.mark.parametrize(
    ("name", "expected", "note"),
    [
        ("takeout.json", place("Festung Hohensalzburg", 47.795, 13.0477, country="AT"), ""),
        ("overpass.json", place("Mozarts Geburtshaus", 47.8, 13.04, kind="museum"), ""),
        ("projected.geojson", place("Tower of London", 51.508, -0.076), ""),
        ("shapefile.zip", place("Dom", 47.7979, 13.0467), ""),
        ("old.xls", DOM, ""),
        ("wkt.csv", place("Notre-Dame", 48.853, 2.3499), ""),
        (
            "address-only.kml",
            place("Bardo Museum", None, None, city="Tunis", country="TN"),
            "no position for Bardo Museum",
        ),
        ("null-island.csv", place("Old Mill", None, None), "no position: Old Mill"),
        (
            "one-bad-row.csv",
            place("B Tower", 51.4, 12.4, year=None),
            "row 3: B Tower gets no year from it: “Mittelalter” is not a year",
        ),
        ("stray-cell.xlsx", DOM, "stray cells outside the table are passed over: AC1000000"),
    ],
    ids=lambda value: value if "." in str(value)[-8:] else "",
)
def test_the_sample_cases(sample_data, name, expected, note):
    assert note in load(name, (sample_data / "cases/places" / name).read_bytes())
    assert_place(expected)
    assert Place.objects.count() == {"null-island.csv": 2, "one-bad-row.csv": 3}.get(name, 1)


@pytest.mark.parametrize(
    ("name", "separator", "fields"),
    [
        ("salzburg-de", ";", "source_id name kind city country latitude longitude year style"),
        ("krakow-pl", ";", "source_id name kind city country latitude longitude year style"),
        ("kyoto-ja", ",", "name kind city country latitude longitude year"),
    ],
)
def test_a_citys_sheet_imports_with_every_row_and_column(sample_data, name, separator, fields):
    data = (sample_data / f"places/{name}.csv").read_bytes()
    load(f"{name}.csv", data)
    _, *rows = csv.reader(data.decode("utf-8-sig").splitlines(), delimiter=separator)
    meant = {"Österreich": "AT", "Polska": "PL", "12. Jh.": "1150"}
    stored = Place.objects.order_by("pk").values_list(*fields.split(), "description")
    for row, values in zip(rows, stored, strict=True):
        for cell, value in zip(row, values, strict=False):
            if isinstance(value, float):
                assert value == float(cell.replace(",", "."))
            else:
                assert str(value or "") == meant.get(cell, cell)


@pytest.mark.parametrize(
    "header",
    [
        "Nom du lieu;Catégorie;Commune;Pays;Latitude (WGS84);Longitude (WGS84);Année;Descriptif",
        "Denominazione;Tipologia;Comune;Paese;Latitudine;Longitudine;Anno;Descrizione",
        "NOMBRE;TIPO;CIUDAD;PAIS;LATITUD;LONGITUD;AÑO;DESCRIPCION",
        "Naam;Soort;Plaats;Land;Breedtegraad;Lengtegraad;Bouwjaar;Omschrijving",
        "Název;Typ;Město;Země;Zeměpisná šířka;Zeměpisná délka;Rok;Popis",
        "Название;Тип;Город;Страна;Широта;Долгота;Год;Описание",
        "Name (DE);Art;Ort;Land;Breite;Länge;Jahr;description_de",
    ],
)
def test_headers_in_other_languages(header):
    assert load("a.csv", f"{header}\nDom;church;Salzburg;AT;47,8;13,04;1628;Old") == ""
    described = {"kind": "church", "city": "Salzburg", "country": "AT", "description": "Old"}
    assert_place(DOM | described | {"year": 1628})


SAME_PLACE = {
    "a.ods": lambda: files.open_workbook(ROWS),
    "a.xls": lambda: files.old_workbook(ROWS),
    "really text.xls": lambda: CSV.replace(",", "\t"),
    "a sheet.zip": lambda: zipped({"export/a.csv": CSV, "export/dom.jpg": ""}),
    "full width.csv": lambda: "name,lat,lon\nDom,４７．８,１３．０４",
    "html.csv": lambda: CSV.replace("Dom", "<em>D</em>o<U>m</U>&nbsp;"),
    "list.json": lambda: json.dumps([{"title": "Dom", "location": {"lat": 47.8, "lng": 13.04}}]),
    "database.json": lambda: json.dumps(
        [{"name": "Dom", "location": {"type": "Point", "coordinates": [13.04, 47.8]}}]
    ),
    "old takeout.json": lambda: geojson(feature((13.04, 47.8), Location={"Business Name": "Dom"})),
    "centre.json": lambda: overpass(type="way", center={"lat": 47.8, "lon": 13.04}),
    "outline.json": lambda: overpass(type="way", geometry=OUTLINE),
    "corners.json": lambda: overpass(*CORNERS, type="way", nodes=[0, 1, 2, 3, 0]),
    "relation.json": lambda: overpass(
        type="relation", members=[{"type": "way", "ref": 1, "geometry": OUTLINE}]
    ),
    "a.osm": lambda: (
        '<osm><node id="1" lat="47.79" lon="13.04"/><node id="2" lat="47.81" lon="13.04"/>'
        '<way id="1"><nd ref="1"/><nd ref="2"/><tag k="name" v="Dom"/></way></osm>'
    ),
    "mercator.geojson": lambda: geojson(
        feature([[projected(3857, xy) for xy in RING]], "Polygon", name="Dom"),
        crs={"properties": {"name": "EPSG:3857"}},
    ),
    "north first.geojson": lambda: geojson(
        feature(projected(31258), name="Dom"),
        crs={"properties": {"name": "urn:ogc:def:crs:EPSG::31258"}},
    ),
    "arcgis.json": lambda: geojson(
        {"attributes": {"NAME": "Dom"}, "geometry": dict(zip("xy", projected(3857), strict=True))},
        spatialReference={"wkid": 102100},
    ),
    "projected area.zip": lambda: zipped(
        files.shapefile_parts(
            {"Dom": {"type": "Polygon", "coordinates": [[projected(25833, xy) for xy in RING]]}},
            "gis/Sights",
            PRJ=CRS(25833).to_wkt("WKT1_ESRI"),
        )
    ),
    "polygon.csv": lambda: (
        f'name,the_geom\nDom,"POLYGON(({",".join(f"{x} {y}" for x, y in RING)}))"'
    ),
    "wikidata.csv": lambda: "name;coord\nDom;Point(13,04 47,8)",
    "srid.csv": lambda: 'name,geom\nDom,"SRID=32633;POINT({} {})"'.format(*projected(32633)),
    "metres.csv": lambda: "name,x,y,crs\nDom,{},{},EPSG:32633".format(*projected(32633)),
}


@pytest.mark.parametrize("name", SAME_PLACE)
def test_each_way_to_keep_a_place_gives_the_same_one(name):
    load(name, SAME_PLACE[name]())
    assert_place(DOM)
    assert Place.objects.count() == 1


@pytest.mark.parametrize(
    ("encoding", "others"), [("utf-8", {}), ("cp1250", {"cpg": "1250"}), ("cp1252", {})]
)
def test_a_shapefile_keeps_its_accents(encoding, others):
    names = ["Großes Festspielhaus", "Müllner Kirche", "Café am Mönchsberg"]
    shapes = {name: {"type": "Point", "coordinates": (13, i)} for i, name in enumerate(names)}
    load("a.zip", zipped(files.shapefile_parts(shapes, encoding=encoding, **others)))
    assert {place.name for place in Place.objects.all()} == {*names}


def far_xlsx(address):
    book = Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active[address] = "x"
    book.save(output := io.BytesIO())
    return output.getvalue()


STRAYS = {
    "XFD1048576.xlsx": lambda: far_xlsx("XFD1048576"),
    "A5000.xlsx": lambda: far_xlsx("A5000"),
    "ZZ2.xlsx": lambda: far_xlsx("ZZ2"),
    "IV65536.xls": lambda: files.old_workbook(ROWS, {(65535, 255): "x"}),
    "AMJ100000.ods": lambda: files.open_workbook(ROWS, {(99_999, 1023): "x"}),
    "F4.csv": lambda: f"{CSV}\n,,,,,x",
}


@pytest.mark.once
@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_cell_is_named_and_passed_over(name):
    assert f"passed over: {name.split('.')[0]}." in load(name, STRAYS[name]())
    assert [place.name for place in Place.objects.all()] == ["Dom"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "name;lat;lon\nDom;0,0;-0.000"),
        ("a.csv", "name,WKT\nDom,POINT (0 0)"),
        ("a.csv", "name,WKT\nDom,POINT EMPTY"),
        ("a.json", geojson(feature((0, 0), name="Dom"))),
        ("a.json", geojson(feature((0, 0), name="Dom"), crs="EPSG:27700")),
        ("a.json", overpass(type="way", nodes=[1, 2])),
        ("a.kml", kml("<name>Dom</name><Point><coordinates>0,0,0</coordinates></Point>")),
    ],
    ids=range(7),
)
def test_a_missing_position_is_reported(name, data):
    assert "no position" in load(name, data)
    assert_place(DOM | NOWHERE)


def test_a_bare_pair_of_numbers_is_reported_with_the_order_taken():
    assert "Dom is at latitude 47.8" in load("a.json", '[{"name": "Dom", "coords": [47.8, 13.04]}]')
    assert_place(DOM)


def test_the_equator_is_a_place_and_an_export_may_mean_zero():
    load("a.csv", "name,lat,lon\nMitad del Mundo,0,-78.45")
    Place.objects.create(name="Buoy", latitude=0, longitude=0)
    exported = export()
    Place.objects.all().delete()
    assert "position" not in load("a.csv", exported)
    assert_place(place("Mitad del Mundo", 0, -78.45))
    assert_place(place("Buoy", 0, 0))


@pytest.mark.parametrize(
    ("address", "city", "country"),
    [
        ("Mönchsberg 34, 5020 Salzburg, Österreich", "Salzburg", "AT"),
        ("Seestraße 99, 4830 Hallstatt", "Hallstatt", ""),
        ("Piazza del Colosseo, 1, 00184 Roma RM, Italia", "Roma", "IT"),
        ("Wawel 5, 31-001 Kraków, Polska", "Kraków", "PL"),
        ("Great Russell St, London WC1B 3DG, UK", "London", "GB"),
        ("Atlanta, Georgia", "Atlanta", "US"),
        ("Tbilisi, Georgia", "Tbilisi", "GE"),
        ("413 S 8th St, Springfield, IL 62701", "Springfield", "US"),
        ("Tuscany, Italy", "", "IT"),
        ("1600 Main Street", "", ""),
        ("Via Roma 1, MO", "", ""),
    ],
)
def test_an_address_gives_what_it_leaves_in_no_doubt(address, city, country):
    assert whereabouts(address) == (city, country)


@pytest.mark.parametrize(
    ("column", "cell"),
    [("country", "Atlantis"), ("iri", "Q1;Q2"), ("kind", "x" * 201), ("tags", "Calm;Parking")],
    ids=lambda value: value[:8],
)
def test_an_unreadable_descriptive_cell_is_left_out_and_reported(column, cell):
    assert f"row 2: Dom gets no {column}" in load("a.csv", f"name,{column},year\nDom,{cell},1628")
    assert_place({"name": "Dom", "year": 1628, "country": "", "iri": "", "kind": ""})
    assert not Place.objects.get().decisions.exists()


def test_an_unreadable_cell_of_an_export_empties_nothing():
    load("a.csv", "name,year\nDom,1628")
    assert "gets no year" in load("a.csv", export().replace(",1628,", ",Barock,"))
    assert Place.objects.get().year == 1628


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "name,year\n<b></b>,1628", "no name"),
        ("a.csv", "name,lat,lon\nDom,north,13", "not a number"),
        ("a.csv", "name,WKT\nDom,POINT (13)", "do not make a point"),
        ("a.csv", "name,x,y\nDom,353000,5296000", "add a column “crs”"),
        ("a.csv", "name,x,y,crs\nDom,5296000,353000,32633", "x and y swapped"),
        ("a.csv", "name,lat,lon\nDom,47.8 13.04,13", "two numbers"),
        ("a.csv", "Name;Koordinaten;Länge;Breite\nDom;47.8, 13.04;99;45", "a width and a length"),
        ("a.csv", "name,published\nDom,soon", "neither yes nor no"),
        ("a.csv", "name,music_policy\nDom,quiet", "is not automatic"),
        ("a.json", geojson(feature(name="Dom"), crs="EPSG:3857"), "look like degrees"),
        ("a.json", '{"elements": [1]}', "not an OpenStreetMap"),
        ("a.zip", zipped({"a.shp": ""}), "lacks a.dbf"),
        ("a.zip", zipped({"a.shp": "", "a.dbf": "x"}), "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        ("a.ods", zipped({"mimetype": "", "content.xml": "<"}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_any_other_fault_stops_the_import(name, data, cause):
    with pytest.raises(ExpectedError, match=cause):
        load(name, data)
    assert not Place.objects.exists()


def test_unesco_names_lose_their_html(sample_data):
    load("unesco.csv", (sample_data / "places/unesco-whc-2019.csv").read_bytes())
    assert not Place.objects.filter(name__contains="<").exists()
    assert Place.objects.filter(name="Uluru-Kata Tjuta National Park").exists()
    assert Place.objects.filter(name__startswith="Auschwitz Birkenau German Nazi").exists()
