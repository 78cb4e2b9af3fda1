import io

import pytest
from django.core.management import CommandError, call_command

from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.imports.places.importer import import_places
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.tagging.models import Decision
from apps.tagging.profiles import profile_of
from tests.factories import make_place, predict

pytestmark = pytest.mark.django_db

SHEET = """name,city,country,latitude,longitude,year,tags
Old Church,Leipzig,Germany,51.3,12.4,1496,calm; Spiritual
Equator,,,0,9,,
=Somewhere,,,,,-44,
"""


def load(text, **options):
    progress = Progress()
    import_places("places.csv", text.encode(), progress, **options)
    return dict(progress.counts)


def export():
    output = io.StringIO()
    call_command("export_places", stdout=output)
    return output.getvalue()


def tags(place):
    return [entry.tag.name for entry in profile_of(place)]


def test_places_come_with_their_fields_and_whole_profile():
    assert load(SHEET) == {"added": 3}
    church = Place.objects.get(name="Old Church")
    assert (church.country, church.latitude, church.year) == ("DE", 51.3, 1496)
    assert church.is_published
    predict(church, "Bouncy")
    assert tags(church) == ["Calm", "Spiritual"]


def test_importing_twice_changes_nothing():
    load(SHEET)
    before = export()
    Job.objects.all().delete()
    assert load(SHEET) == {"unchanged": 3}
    assert export() == before
    assert not Job.objects.exists()


def test_an_export_imports_unchanged_here_and_whole_elsewhere():
    load(SHEET)
    predict(Place.objects.get(name="Equator"), "Open")
    exported = export()
    assert "'=Somewhere,,,,,-44" in exported
    assert "Equator,0.0,9.0" in exported
    assert load(exported) == {"unchanged": 3}
    fields = ["name", "latitude", "longitude", "year", "uuid"]
    before = list(Place.objects.values(*fields))
    Place.objects.all().delete()
    assert load(exported) == {"added": 3}
    assert list(Place.objects.values(*fields)) == before
    assert Decision.objects.count() == 1


def test_an_edited_export_renames_and_moves_its_places():
    load(SHEET)
    assert load(export().replace("Old Church,51.3", "New Church,52"))["updated"] == 1
    assert Place.objects.get(name="New Church").latitude == 52
    assert Place.objects.count() == 3


def test_a_files_own_numbering_never_overwrites_a_place():
    ours = make_place("Castle", latitude=1, longitude=1)
    assert load(f"id,name,lat,lon\n{ours.pk},Harbour,5,5") == {"added": 1}
    assert load(f"id,name,lat,lon\n{ours.pk},Fortress,1,1") == {"updated": 1}


def test_a_source_id_or_iri_follows_a_renamed_place():
    load("source_id,qid,name,lat,lon\n7,,A,48,16\n,Q5,B,49,16")
    assert load("source_id,qid,name,lat,lon\n7,,C,48,16\n,Q5,D,49,16") == {"updated": 2}


def test_namesakes_stay_apart_and_a_bare_name_is_then_refused():
    assert load("name,lat,lon\nDom,1,1\nDom,2,2\nDom,2,2") == {"added": 2}
    ids = ", ".join(str(place.pk) for place in Place.objects.all())
    with pytest.raises(ExpectedError, match=f"row 2: “Dom” fits several places.*{ids}"):
        load("name,year\nDom,1200")


def test_a_sheet_without_a_column_or_a_cell_blanks_nothing():
    load(SHEET)
    assert load("name,style,year\nold church,Gothic,") == {"updated": 1}
    church = Place.objects.get(style="Gothic")
    assert (church.year, church.latitude, tags(church)) == (1496, 51.3, ["Calm", "Spiritual"])


def test_a_curators_edits_survive_unless_overwritten():
    load(SHEET)
    Place.objects.filter(year=1496).update(name="Our Church", edited=["name", "tags"])
    changed = SHEET.replace("1496", "1500").replace("calm", "Sad")
    load(changed)
    church = Place.objects.get(year=1500)
    assert (church.name, tags(church)) == ("Our Church", ["Calm", "Spiritual"])
    load(changed, overwrite=True)
    church.refresh_from_db()
    assert (church.name, tags(church), church.edited) == ("Old Church", ["Sad", "Spiritual"], [])


def test_a_demo_place_that_the_user_imports_becomes_theirs():
    make_place("Old Church", latitude=51.3, longitude=12.4, is_demo=True)
    load(SHEET)
    assert not Place.objects.get(name="Old Church").is_demo


def test_an_export_of_the_demo_claims_only_the_places_that_it_changes():
    make_place("Tower", is_demo=True)
    make_place("Bridge", is_demo=True)
    assert load(export().replace("Tower", "Turret")) == {"updated": 1, "unchanged": 1}
    assert Place.objects.get(is_demo=True).name == "Bridge"


def test_drafts_and_dry_runs():
    assert load(SHEET, dry_run=True) == {"added": 3}
    assert not Place.objects.exists()
    assert not Job.objects.exists()
    load(SHEET, draft=True)
    load(SHEET)
    assert not Place.objects.filter(is_published=True).exists()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Tower,,,139.7,35.6,,", "swapped"),
        ("Tower,,,35.6,,,", "both latitude and longitude"),
        (",Rome,,,,,", "no name"),
        ("x" * 301 + ",,,,,,", "longer than 300"),
        ("Equator,,,0,9,1900,", "same place as in row 3"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(tmp_path, row, cause):
    (tmp_path / "mine.csv").write_text(SHEET + row)
    with pytest.raises(CommandError, match=f"mine.csv, row 5: .*{cause}"):
        call_command("import_places", tmp_path / "mine.csv")
    assert not Place.objects.exists()


@pytest.mark.parametrize(
    ("name", "count"), [("landmarks.csv", 20), ("castles.csv", 2435), ("unesco-whc-2019.csv", 1121)]
)
def test_real_sheets_import_whole_and_only_once(sample_data, name, count):
    text = (sample_data / "places" / name).read_text()
    assert load(text) == {"added": count}
    assert load(text) == load(export()) == {"unchanged": count}
