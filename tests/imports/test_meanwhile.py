"""An import holds no lock while it reads and stages, so others write meanwhile."""

import signal
from contextlib import contextmanager
from functools import partial

import pytest
from django.db import connection

from apps.catalog.models import Musician, Place
from apps.curation.history.imports import added_by
from apps.curation.history.reverts import revert
from apps.curation.merges.places import merge_places
from apps.curation.merges.tags import merge_tags
from apps.curation.models import Edit, Reason
from apps.imports.item_edits import ApiClient, add_place, change_place, change_track
from apps.imports.places.importer import import_places
from apps.imports.tracks.importer import update_tracks
from apps.jobs.progress import Progress
from apps.tagging.decisions import verdicts_on
from apps.tagging.models import Tag
from tests.databases import elsewhere
from tests.factories import make_place, make_track, tag_ids

pytestmark = pytest.mark.django_db

CURATOR = ApiClient("Curator", "curator")
SHEET = "name,lat,lon,city,year,tags\nMill,50,10,Ulm,1500,Calm\nTower,51,11,Jena,1600,Dark\n"


@pytest.fixture
def mill():
    return make_place("Mill", latitude=50, longitude=10)


@contextmanager
def meanwhile(*actions):
    """Do each action as an attempt stages its rows, on a connection that waits for no lock."""
    waiting, begun = [*actions], []

    def interrupt(execute, sql, *arguments):
        if sql.startswith("DROP TABLE"):
            begun.clear()
        elif sql.startswith("CREATE TEMP") and waiting and not begun:
            begun.append(elsewhere(waiting.pop(0)))
        return execute(sql, *arguments)

    with connection.execute_wrapper(interrupt):
        yield
    assert not waiting


def import_sheet():
    import_places("sights.csv", SHEET.encode(), progress := Progress())
    return progress


def accepted(place):
    return [pk for pk, is_accepted in verdicts_on(place).items() if is_accepted]


def test_an_edit_made_meanwhile_is_kept_beside_the_rest_of_the_row(mill, admin_user):
    with meanwhile(partial(change_place, mill, {"year": 1234, "style": "Gothic"}, CURATOR)):
        progress = import_sheet()
    mill.refresh_from_db()
    assert (mill.year, mill.style, mill.city) == (1234, "Gothic", "Ulm")
    assert (mill.edited, accepted(mill)) == (["style", "year"], tag_ids("Calm"))
    assert progress.counts == {"added": 1, "updated": 1}
    assert progress.notes == ["“Mill” was edited during the import, and keeps that edit."]

    revert(Edit.objects.get(kind="place", reason=Reason.IMPORT), admin_user)
    mill.refresh_from_db()
    assert (mill.year, mill.city, accepted(mill)) == (1234, "", [])


def test_tags_decided_meanwhile_are_kept_whole(mill):
    with meanwhile(partial(change_place, mill, {"tags": set(tag_ids("Sad"))}, CURATOR)):
        import_sheet()
    assert (accepted(mill), Place.objects.get(pk=mill.pk).city) == (tag_ids("Sad"), "Ulm")


def test_a_place_added_meanwhile_is_no_twin_and_not_the_imports():
    tower = partial(add_place, {"name": "Tower", "latitude": 51, "longitude": 11}, CURATOR)
    with meanwhile(tower, partial(add_place, {"name": "Bridge"}, CURATOR)):
        progress = import_sheet()
    assert [place.name for place in Place.objects.all()] == ["Bridge", "Mill", "Tower"]
    assert progress.counts == {"added": 1, "updated": 1}
    assert [str(place) for place in added_by(Edit.objects.get(kind="import"), Place)] == ["Mill"]


def test_the_same_import_at_once_adds_each_place_once():
    with meanwhile(import_sheet):
        assert import_sheet().counts == {"unchanged": 2}
    assert Place.objects.count() == 2


def test_an_import_that_is_overtaken_twice_still_ends(mill, admin_user):
    kept = make_place("Water Mill")
    still, calm = Tag.objects.create(name="Still"), Tag.objects.get(name="Calm")
    with meanwhile(
        partial(merge_places, kept, [mill], admin_user),
        partial(merge_tags, still, [calm], admin_user),
    ):
        import_sheet()
    kept.refresh_from_db()
    assert (kept.city, accepted(kept), Place.objects.count()) == ("Ulm", [still.pk], 2)


def test_a_track_withheld_meanwhile_stays_so_and_gets_its_new_credits():
    air = make_track("Air", performer="Trio", file_name="air.mp3")
    sheet = b"file,rights,artist,genre\nair.mp3,by licence,Quartet,Fado\n"
    with meanwhile(partial(change_track, air, {"rights": "withheld"}, CURATOR)):
        update_tracks("tracks.csv", sheet, Progress())
    air.refresh_from_db()
    assert (air.rights, air.musician_names, air.genre.name) == ("withheld", ["Quartet"], "Fado")
    assert Musician.objects.count() == 2


KILLED_WHILE_COMMITTING = """
import os, signal
from django.core.management import call_command
from django.db import connection

def kill(execute, sql, *arguments):
    if sql.startswith('INSERT INTO "tagging_decision"'):  # Its places are in by now.
        os.kill(os.getpid(), signal.SIGKILL)
    return execute(sql, *arguments)

with connection.execute_wrapper(kill):
    call_command("import_places", "sights.csv")
"""


@pytest.mark.once
def test_a_killed_import_leaves_nothing(site):
    (site.folder / "sights.csv").write_text(SHEET)
    killed = site.run("shell", "--command", KILLED_WHILE_COMMITTING, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert site.query("select id from catalog_place union select id from curation_edit") == []
    assert site.query("select name from sqlite_master where name like 'staged%'") == []
