"""Places' texts in other languages: in sheets, in the admin, and in the history."""

import csv
import io

import pytest

from apps.catalog.models import Place
from apps.curation.history.reverts import revert
from apps.curation.history.undo import Undo
from apps.curation.merges.places import merge_places
from apps.curation.models import Edit
from apps.imports.exports import PlaceExport
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from tests.factories import make_place
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db


def load(text, **options):
    data = text.encode() if isinstance(text, str) else text
    import_places("places.csv", data, progress := Progress(), **options)
    return progress


def texts():
    place = Place.objects.get()
    return place.name, place.description, place.translations


def exported():
    return list(csv.DictReader(io.StringIO(PlaceExport().sheet("csv").decode("utf-8-sig"))))


def sheet_of(row, without=()):
    columns = [column for column in row if column not in without]
    csv.writer(text := io.StringIO()).writerows([columns, map(row.get, columns)])
    return text.getvalue()


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("name_en,description_en\nFort,Old", ("Fort", "Old", {})),
        ("name,name_de,description_fr\nFort,Burg,Vieux", ("Fort", "Vieux", {"name_de": "Burg"})),
        ("Bezeichnung;Bezeichnung (EN)\nBurg;Fort", ("Burg", "", {"name_en": "Fort"})),
        ("name_zh,name_en,Name (Japanese)\n堡,Fort,", ("Fort", "", {"name_zh": "堡"})),
        ("name,name:zh-Hans\nFort,<b>堡</b>", ("Fort", "", {"name_zh": "堡"})),
        (f"name,name_de\nFort,{'x' * 301}", ("Fort", "", {})),
    ],
)
def test_columns_in_other_languages(sheet, expected):
    load(sheet)
    assert texts() == expected
    assert +load(sheet).counts == {"unchanged": 1}


def test_a_lone_language_replaces_only_texts_of_that_language():
    load("source_id,name_fr,description_fr,lat,lon\n7,Fort Rouge,Vieux,1,1")
    load("source_id,name_fr,description_fr,lat,lon\n7,Fort Rouge,Très vieux,1,1")
    load("source_id,name_en,description_en,lat,lon\n7,Fort Rouge,Old,1,1")
    assert texts() == ("Fort Rouge", "Très vieux", {"description_en": "Old"})


def test_an_export_comes_back_unchanged_and_moves_to_another_site():
    told = {"description_ja": "古い\n砦", "name_de": "=Burg", "name_en": "123"}
    make_place("Fort", description="Old", translations=told)
    sheet = PlaceExport().sheet("xlsx")
    assert +load(sheet).counts == {"unchanged": 1}
    Place.objects.all().delete()
    load(sheet)
    assert texts() == ("Fort", "Old", told)


def test_a_translator_edits_an_export_while_a_curator_edits_the_place(admin_client):
    place = make_place("Fort", name_de="Burg", name_fr="Château", name_it="Forte")
    (row,) = exported()
    assert OpenPage(admin_client, place).save(name_de="Festung", name_es="Fuerte") is None
    load(sheet_of(row | {"name_de": "Feste", "name_fr": "", "name_ja": "砦"}))
    assert texts()[2] == {
        "name_de": "Festung",
        "name_es": "Fuerte",
        "name_it": "Forte",
        "name_ja": "砦",
    }

    (row,) = exported()
    load(sheet_of(row | {"name_en": "Keep", "description_en": "Old"}, ["name", "description"]))
    place.refresh_from_db()
    assert (*texts()[:2], place.name_en, place.description_en) == ("Fort", "", "Keep", "Old")


def test_an_old_sheet_keeps_a_curators_translation_and_can_be_undone(admin_client, admin_user):
    load("name,name_de,name_fr\nFort,Burg,Château")
    assert OpenPage(admin_client, Place.objects.get()).save(name_de="Festung") is None
    progress = load("name,name_de,name_fr,name_it\nFort,Burg,Forteresse,Forte")
    assert "edits were kept in 1 of them: Fort (name_de)" in " ".join(progress.notes)
    assert texts()[2] == {"name_de": "Festung", "name_fr": "Forteresse", "name_it": "Forte"}

    Undo(Edit.objects.filter(kind="import").first(), admin_user, Progress()).restore_updates()
    assert texts()[2] == {"name_de": "Festung", "name_fr": "Château"}
    edit = Edit.objects.get(reason="form")
    assert edit.lines == [["Name in German", "Burg", "Festung"]]
    revert(edit, admin_user)
    assert texts()[2] == {"name_de": "Burg", "name_fr": "Château"}


def test_two_open_pages_merge_their_translations_or_collide(admin_client):
    place = make_place("Fort", name_de="Burg")
    first, second, third = (OpenPage(admin_client, place) for _ in range(3))
    assert first.save(name_de="Festung") is None
    assert second.save(name_fr="Château") is None
    assert "Look at these before you save again: Name in German" in (
        third.save(name_de="Feste").response.text
    )
    assert texts()[2] == {"name_de": "Festung", "name_fr": "Château"}


def test_a_merge_fills_the_survivors_gaps(admin_user):
    survivor = make_place("Fort", name_de="Burg")
    other = make_place("Keep", name_de="Feste", name_fr="Donjon", edited=["name_fr"])
    merge_places(survivor, [other], admin_user)
    assert texts()[2] == {"name_de": "Burg", "name_fr": "Donjon"}
    assert Place.objects.get().edited == ["name_fr"]


def test_a_new_translation_has_the_place_checked_again():
    from apps.tagging.places.checks import check_by_words
    from apps.tagging.places.records import records_of

    def checked():
        check_by_words(records_of(Place.objects.all()))
        return Place.objects.get().suggested_sensitivity

    load("name,description\nLindenhof,Ein Hof.")
    assert checked() == "none"
    load("name,description,description_en\nLindenhof,Ein Hof.,The site of a massacre.")
    assert checked() == "remembrance"


def test_the_world_heritage_sheet_in_three_languages(sample_data):
    load((sample_data / "places/unesco-languages.csv").read_bytes())
    wall = Place.objects.get(name="The Great Wall")
    assert (wall.name_fr, wall.name_zh, wall.name_en) == ("La Grande Muraille", "长城", "")
