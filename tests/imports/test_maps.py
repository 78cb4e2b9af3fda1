"""Places from workbooks and map files."""

import csv
import json
import re
import zipfile

import pytest
from django.core.management import call_command
from openpyxl import load_workbook

from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from tests.catalog.files import feature, geojson
from tests.factories import make_place

pytestmark = [pytest.mark.django_db, pytest.mark.once]


def load(name, data):
    progress = Progress()
    import_places(name, data, progress)
    return progress


def positions_in(path):
    """Read a sample's named positions without the product's readers."""
    if path.suffix == ".csv":
        rows = csv.DictReader(path.read_text().splitlines(keepends=True))
        return [(r.get("lat") or r["latitude"], r.get("lon") or r["longitude"]) for r in rows]
    if path.suffix == ".geojson":
        features = json.loads(path.read_text())["features"]
        return [f["geometry"]["coordinates"][::-1] for f in features if "name" in f["properties"]]
    if path.suffix == ".gpx":
        return re.findall(r'<wpt lat="(.*?)" lon="(.*?)"', path.read_text())
    text = zipfile.Path(path, "doc.kml").read_text()
    return [(lat, lon) for lon, lat in re.findall(r"<coordinates>(.*?),(.*?),", text)]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        *[("landmarks.csv", 20), ("unesco-whc-2019.csv", 1121), ("castles.geojson", 2435)],
        *[("sf-sightseeing-overpass.geojson", 358), ("venice-osm.kmz", 500)],
        ("cerknicko-jezero.gpx", 7),
    ],
)
def test_real_files_import_in_their_positions_and_only_once(sample_data, tmp_path, name, count):
    path = sample_data / "places" / name
    call_command("import_places", path)
    given = [(float(lat), float(lon)) for lat, lon in positions_in(path)]
    placed = Place.objects.exclude(latitude=None).values_list("latitude", "longitude")
    assert sorted(placed) == sorted(filter(any, given))
    assert load(name, path.read_bytes()).counts["unchanged"] == Place.objects.count() == count
    call_command("export_places", xlsx=tmp_path / "out.xlsx")
    assert load("out.xlsx", (tmp_path / "out.xlsx").read_bytes()).counts == {"unchanged": count}


def test_the_same_places_in_another_format_are_no_new_ones(sample_data):
    paths = [sample_data / "places" / name for name in ["castles.csv", "castles.geojson"]]
    counts = [load(path.name, path.read_bytes()).counts for path in paths]
    assert counts == [{"added": 2435}, {"unchanged": 2435}]


def test_a_nameless_feature_is_skipped_and_reported():
    progress = load("a.geojson", geojson(feature(name="Dom"), feature(name=" "), feature()))
    assert progress.counts == {"added": 1, "skipped": 2}
    assert progress.notes == ["a.geojson: skipped for want of a name: feature 2, 3."]


def test_features_of_one_name_stay_apart_even_on_one_spot():
    upstairs = feature(name="Café", description="Upstairs")
    data = geojson(upstairs, feature(name="Café"), feature([1, 1], name="Café"), upstairs)
    assert load("a.geojson", data).counts == {"added": 3}
    assert load("a.geojson", data).counts == {"unchanged": 3}


def test_only_an_openstreetmap_id_follows_a_feature():
    def numbered(name, position, feature_id):
        return geojson(feature(position, name=name, historic="city_gate") | {"id": feature_id})

    load("a.geojson", numbered("Gate", [1, 1], "node/7"))
    assert load("a.geojson", numbered("Old Gate", [2, 2], "node/7")).counts == {"updated": 1}
    assert Place.objects.get().kind == "city gate"
    load("b.geojson", numbered("Mill", [3, 3], 7))
    assert load("c.geojson", numbered("Pier", [4, 4], 7)).counts == {"added": 1}


def test_an_impossible_latitude_names_the_likely_swap():
    with pytest.raises(ExpectedError, match=r"a.geojson, feature 1: latitude 139.7 .*swapped"):
        load("a.geojson", geojson(feature([35.6, 139.7], name="Tower")))


def test_html_becomes_plain_text_and_blanks_nothing():
    load("a.geojson", geojson(feature(name="Dom", description="<p>Old &amp; <b>tall</b></p>")))
    load("a.geojson", geojson(feature(name="Dom", description='<img src="dom.jpg">')))
    assert Place.objects.get().description == "Old & tall"


def test_one_column_may_hold_the_position_and_unknown_is_blank():
    load("a.csv", b"name;coordinates;year\nDom;50.94, 6.96;unknown\nAtlantis;n/a;?")
    places = Place.objects.values_list("latitude", "longitude", "year")
    assert list(places) == [(None, None, None), (50.94, 6.96, None)]


def test_an_exported_workbook_keeps_text_as_text_and_imports_whole_elsewhere(tmp_path):
    make_place("=1+1", latitude=0, longitude=-3.7, description="Type <b>x</b>\nfor bold")
    make_place("007", tags="Calm")
    fields = ["name", "latitude", "longitude", "description", "uuid"]
    before = list(Place.objects.values(*fields))
    call_command("export_places", xlsx=tmp_path / "out.xlsx")
    name = load_workbook(tmp_path / "out.xlsx").active["B3"]
    assert (name.value, name.data_type, name.quotePrefix) == ("=1+1", "s", True)
    Place.objects.all().delete()
    call_command("import_places", tmp_path / "out.xlsx")
    assert list(Place.objects.values(*fields)) == before
