"""What a person decided by sheet outlives other imports, and an old export overrules nobody."""

import csv
import io

import pytest
from django.contrib.auth.models import User
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog.models import Genre, Musician, Place, Track
from apps.core.exceptions import ExpectedError
from apps.imports import stamps
from apps.imports.exports import MusicianExport, PlaceExport, TrackExport
from apps.imports.item_edits import ApiClient, change_place
from apps.imports.musicians import import_musicians
from apps.imports.places.importer import import_places
from apps.imports.tracks.importer import import_tracks, update_tracks
from apps.jobs.progress import Progress
from apps.tagging.models import Decision
from tests.curation.review.pages import act, edit, words
from tests.factories import make_place, make_track, write_tune

pytestmark = pytest.mark.django_db

SHEETS = {
    Place: (PlaceExport, import_places),
    Track: (TrackExport, update_tracks),
    Musician: (MusicianExport, import_musicians),
}
SOURCE = "name,lat,lon,city,year,style,tags\nDom,50.9,6.9,Koln,1248,Gothic,Calm\n"


def export(model, *, stamped=True):
    """Return the rows of an export, or without stamps as 0.2.0 wrote them."""
    rows = list(csv.DictReader(io.StringIO(SHEETS[model][0]().export().export("csv"))))
    return [{c: cell for c, cell in row.items() if stamped or c != stamps.COLUMN} for row in rows]


def load(model, sheet, **options):
    if not isinstance(sheet, str):
        writer = csv.DictWriter(text := io.StringIO(), sheet[0])
        writer.writeheader()
        writer.writerows(sheet)
        sheet = text.getvalue()
    progress = Progress()
    SHEETS[model][1]("sheet.csv", sheet.encode(), progress, **options)
    progress.report = " ".join(progress.notes)
    return progress


def stored(model, *fields):
    return model.objects.values_list(*fields).get()


@pytest.fixture
def folder(tmp_path):
    write_tune(tmp_path / "air.wav", seconds=1)
    return tmp_path


def load_folder(folder, **options):
    import_tracks(folder, progress := Progress(), **options)
    return " ".join(progress.notes)


@pytest.mark.parametrize("overwrite", [False, True])
def test_clearing_a_whole_import_never_republishes_a_withheld_track(folder, overwrite):
    load_folder(folder, cleared=True)
    load(Track, "file,rights\nair.wav,withheld")
    assert Track.objects.get().edited == []  # As 0.2.0 left it.
    report = load_folder(folder, cleared=True, licence="CC0", overwrite=overwrite)
    assert not Track.objects.cleared().exists()
    assert "air (rights)" in report


def test_the_original_sheet_lifts_no_later_withholding_but_a_new_sheet_does():
    def state(file_name, rights):
        update_tracks(file_name, f"file,rights\nAir.mp3,{rights}".encode(), progress := Progress())
        return Track.objects.get().rights, " ".join(progress.notes)[:23]

    make_track(rights="by licence")
    state("all.csv", "cleared"), state("takedowns.csv", "withheld")
    assert state("all.csv", "cleared") == ("withheld", "Rights or restrictions ")
    assert state("takedowns.csv", "cleared") == ("cleared", "No longer withheld: Air")


@pytest.mark.parametrize(
    ("model", "column", "loose", "strict"),
    [
        (Track, "rights", "cleared", "withheld"),
        (Track, "rights_until", "2999-01-01", "2020-01-01"),
        (Track, "licence", "CC BY 4.0", "CC BY-NC 4.0"),
        (Place, "published", "yes", "no"),
        (Place, "sensitivity", "none", "remembrance"),
        (Place, "music_policy", "instrumental", "silence"),
    ],
)
def test_an_older_sheet_lifts_no_restriction_under_any_name(model, column, loose, strict):
    def state(file_name, value, **options):
        key = {Track: ("file", "Air.mp3"), Place: ("name", "Dom")}[model]
        sheet = f"{key[0]},{column}\n{key[1]},{value}"
        SHEETS[model][1](file_name, sheet.encode(), Progress(), **options)
        return model.objects.values().get()

    make_track(rights="by licence")
    free, restricted = state("all.csv", loose), state("takedowns.csv", strict)
    assert free != restricted
    assert state("all.csv", loose) == state("all (1).csv", loose) == restricted
    assert state("all.csv", loose, overwrite=True) == free
    assert state("takedowns.csv", strict) == restricted


def test_an_export_without_its_stamp_publishes_nothing_that_a_sheet_made_a_draft():
    load(Place, SOURCE)
    old = export(Place, stamped=False)
    import_places("closed.csv", b"name,published\nDom,no", Progress())
    assert "Dom (is_published)" in load(Place, old).report
    assert stored(Place, "is_published") == (False,)


def test_an_editors_older_export_does_not_lift_their_own_later_withholding(admin_user):
    make_track(rights="by licence")
    older = [export(Track)[0] | {"rights": "cleared"}]
    load(Track, older, author_id=admin_user.pk)
    load(Track, [export(Track)[0] | {"rights": "withheld"}], author_id=admin_user.pk)
    assert "Air (rights)" in load(Track, older, author_id=admin_user.pk).report
    assert stored(Track, "rights") == ("withheld",)


def test_overwriting_republishes_only_what_the_exports_editor_changed():
    make_track(rights="by licence", licence="CC0")
    (row,) = export(Track)
    Track.objects.update(rights="withheld", title="Aria")
    assert "Air (rights)" in load(Track, [row], overwrite=True).report
    assert stored(Track, "title", "rights") == ("Air", "withheld")
    load(Track, [row | {"rights": "cleared"}], overwrite=True)
    assert stored(Track, "rights") == ("cleared",)


def test_the_report_names_what_was_emptied():
    load(Place, SOURCE)
    report = load(Place, [export(Place)[0] | {"style": ""}]).report
    assert report == "Fields were emptied in 1 of them: Dom (style)."


def test_a_day_that_a_spreadsheet_respelled_is_no_edit():
    make_track(rights_until="2030-12-31")
    (row,) = export(Track)
    Track.objects.update(rights_until=None)
    report = load(Track, [row | {"rights_until": "31.12.2030"}]).report
    assert report.startswith("What was changed here since the export was kept")


def test_an_id_that_a_spreadsheet_rounded_is_refused():
    make_place(source_id="123456789012345")
    with pytest.raises(ExpectedError, match=r"rounded the source_id to “1\.23457E\+14”"):
        load(Place, [export(Place)[0] | {"source_id": "1.23457E+14"}])


def test_an_export_that_lost_its_key_column_is_still_an_export():
    load(Place, SOURCE)
    make_track(rights="cleared")
    (place,), (track,) = export(Place), export(Track)
    del place["uuid"], track["audio_hash"]
    Track.objects.update(rights="withheld")
    load(Place, [place | {"year": "1322"}]), load(Place, SOURCE), load(Track, [track])
    assert stored(Place, "year") + stored(Track, "rights") == (1322, "withheld")


def test_a_corrected_latitude_keeps_its_longitude():
    load(Place, SOURCE)
    load(Place, [export(Place)[0] | {"latitude": "50.95"}])
    load(Place, SOURCE.replace("50.9,6.9", "50.9001,6.9001"))
    assert stored(Place, "latitude", "longitude") == (50.95, 6.9)


def test_an_empty_cell_is_no_news_where_nothing_was_stated(folder):
    (sheet := folder / "tracks.csv").write_text("file,rights\nair.wav,")
    assert load_folder(sheet) == load_folder(sheet) == ""


@pytest.mark.parametrize("blanket", [{"cleared": True}, {"licence": "CC0"}])
def test_what_is_stated_for_a_whole_import_lifts_no_stated_licence(folder, blanket):
    load_folder(folder)
    load(Track, "file,licence\nair.wav,All rights reserved")
    assert "stated elsewhere were kept" in load_folder(folder, **blanket)
    assert stored(Track, "licence", "rights") == ("All rights reserved", "by licence")


@pytest.mark.parametrize("licence", ["", "Licensed from the orchestra"])
def test_a_forgotten_cleared_can_be_given_the_second_time(folder, licence):
    load_folder(folder, licence=licence)
    load_folder(folder, licence=licence, cleared=True)
    assert Track.objects.cleared().exists()


@pytest.mark.parametrize("stamped", [True, False])
def test_a_correction_in_an_export_outlives_the_source_which_updates_the_rest(stamped):
    load(Place, SOURCE)
    (row,) = export(Place, stamped=stamped)
    load(Place, [row | {"name": "Kölner Dom", "city": "Köln", "tags": "Dark"}])
    progress = load(Place, SOURCE.replace("1248", "1250"))
    assert stored(Place, "name", "city", "year") == ("Kölner Dom", "Köln", 1250)
    assert words(Place.objects.get()) == "Dark"
    assert "edits were kept in 1 of them: Kölner Dom (name, city, tags)" in progress.report


def test_a_tracks_correction_outlives_its_source():
    make_track()
    load(Track, source := "file,title,artist,composer,genre\nAir.mp3,Air,Band,Bach,Jazz")
    (row,) = export(Track)
    load(Track, [row | {"artist": "Trio", "composer": "Handel", "genre": "Polka"}])
    load(Track, source)
    track = Track.objects.get()
    assert (track.musician_names, track.genre.name) == (["Handel", "Trio"], "Polka")


@pytest.mark.parametrize("stamped", [True, False])
def test_renaming_a_musician_in_an_export_renames_them(stamped):
    make_track(composer="J.S. Bach")
    (row,) = export(Musician, stamped=stamped)
    assert load(Musician, [row | {"name": "Johann Sebastian Bach"}]).counts == {"updated": 1}
    load(Track, "file,composer\nAir.mp3,J.S. Bach")
    load(Musician, "name,description\nJ.S. Bach,Cantor")
    assert stored(Musician, "name", "description") == ("Johann Sebastian Bach", "Cantor")


@pytest.mark.parametrize(
    ("artists", "names"),
    [
        (["Ella; Louis Armstrong", "Louis Armstrong"], ["Louis Armstrong", "Ella"]),
        (
            ["Ella; Louis Armstrong", "Louis Armstrng"],
            ["Louis Armstrng", "Ella", "Louis Armstrong"],
        ),
        (["Ella; Sidney Bechet", "Sidney Bechet"], ["Louis Armstrng", "Ella", "Sidney Bechet"]),
    ],
)
def test_a_musician_who_is_respelled_in_all_their_tracks_is_renamed(artists, names):
    make_track("Air"), make_track("Blues")
    source = "file,artist\nBlues.mp3,Louis Armstrng\nAir.mp3,Ella; Louis Armstrng"
    load(Track, source)
    rows = [row | {"artist": artist} for row, artist in zip(export(Track), artists, strict=True)]
    load(Track, rows), load(Track, source), load(Track, rows)
    assert [musician.name for musician in Musician.objects.order_by("pk")] == names
    assert [row["artist"] for row in export(Track)] == artists


def test_a_files_own_numbering_renames_no_musician():
    bach = Musician.objects.create(name="Bach")
    assert load(Musician, f"id,name,description,iri\n{bach.pk},Satie,,").counts == {"added": 1}


def test_a_musician_cannot_be_renamed_to_another():
    make_track(composer="Bach", performer="JSB")
    bach, other = export(Musician)
    with pytest.raises(ExpectedError, match=r"row 3: there is already a musician “Bach”.*merge"):
        load(Musician, [bach, other | {"name": "Bach"}])


def test_an_emptied_cell_of_an_export_empties_its_field_for_good():
    load(Place, SOURCE)
    (row,) = export(Place)
    emptied = dict.fromkeys(["latitude", "longitude", "year", "style", "tags", "is_published"], "")
    assert "left a value as it is in 1 of them: Dom (is_published)" in (
        load(Place, [row | emptied]).report
    )
    load(Place, SOURCE)
    assert stored(Place, "latitude", "year", "style", "is_published") == (None, None, "", True)
    assert not Decision.objects.exists()


def test_a_tracks_cells_can_be_emptied_but_that_lifts_no_withholding():
    make_track(composer="Bach", performer="Trio", genre="Jazz", licence="CC0", rights="withheld")
    (row,) = export(Track)
    load(Track, [row | dict.fromkeys(["artist", "genre", "licence", "rights", "title"], "")])
    assert stored(Track, "title", "genre", "licence", "rights") == ("Air", None, "", "withheld")
    assert Track.objects.get().musician_names == ["Bach"]


def test_elsewhere_an_empty_cell_is_left_and_the_report_says_so():
    load(Place, SOURCE)
    (old,) = export(Place, stamped=False)
    for sheet in [SOURCE.replace("Gothic", ""), [old | {"style": ""}]]:
        assert "left a value as it is in 1 of them: Dom (style)" in load(Place, sheet).report
    assert stored(Place, "style") == ("Gothic",)


def test_a_column_deleted_from_an_export_empties_nothing():
    load(Place, SOURCE)
    (row,) = export(Place)
    del row["style"], row["tags"]
    assert load(Place, [row]).counts == {"unchanged": 1}


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize("by_sheet", [True, False])
def test_an_old_export_does_not_republish_a_track(admin_client, stamped, by_sheet):
    track = make_track()
    (row,) = export(Track, stamped=stamped)
    if by_sheet:
        load(Track, "file,rights\nAir.mp3,withheld")
    else:
        edit(admin_client, track, rights="withheld")
    assert "Aria (rights)" in load(Track, [row | {"title": "Aria"}]).report
    assert stored(Track, "title", "rights") == ("Aria", "withheld")


def test_an_old_export_changes_only_its_edited_cells_and_names_a_collision(admin_client):
    load(Place, SOURCE)
    (row,) = export(Place)
    load(Place, SOURCE.replace("1248", "1250").replace("Calm", "Dark"))
    edit(admin_client, Place.objects.get(), city="Köln", longitude=7)
    mine = {"city": "Cologne", "style": "High Gothic", "latitude": 51, "longitude": 8}
    report = load(Place, [row | mine]).report
    assert stored(Place, "year", *mine) == (1250, "Köln", "High Gothic", 50.9, 7)
    assert words(Place.objects.get()) == "Dark"
    assert "both changed the same field in 1 of them" in report
    assert "Dom (latitude, longitude, city)" in report


def test_an_export_may_change_what_a_curator_had_edited_before_it(admin_client):
    edit(admin_client, make_place(), city="Koln")
    load(Place, [export(Place)[0] | {"city": "Köln"}])
    assert stored(Place, "city") == ("Köln",)


def test_an_editor_may_mend_their_export_and_import_it_again():
    ann, ben = (User.objects.create(username=name).pk for name in ("ann", "ben"))
    make_place()
    (row,) = export(Place)
    for city, author_id in [("Kolln", ann), ("Köln", ann), ("Cologne", ben)]:
        load(Place, [row | {"city": city}], author_id=author_id)
    assert stored(Place, "city") == ("Köln",)


def test_an_old_export_brings_back_no_renamed_genre_or_musician():
    make_track(composer="Bach", genre="Jazz")
    tracks, musicians = export(Track), export(Musician)
    Genre.objects.filter(name="Jazz").update(name="Swing")
    Musician.objects.update(name="Anna Magdalena", imported_as="anna magdalena")
    assert load(Track, tracks).counts == load(Musician, musicians).counts == {"unchanged": 1}
    assert stored(Musician, "name") == ("Anna Magdalena",)
    assert not Genre.objects.filter(name="Jazz").exists()


@pytest.mark.parametrize("model", [Place, Musician])
def test_an_old_export_adds_nothing_that_was_deleted_unless_it_overwrites(admin_client, model):
    item = model.objects.create(name="Gone")
    rows = export(model)
    act(admin_client, "delete_selected", [item], post="yes")
    assert "not added again: Gone" in load(model, rows).report
    assert load(model, rows, overwrite=True).counts == {"added": 1}


def test_overwriting_restores_a_whole_export(admin_client):
    place = make_place(city="Bonn")
    rows = export(Place)
    edit(admin_client, place, city="Köln")
    load(Place, rows, overwrite=True)
    assert stored(Place, "city") == ("Bonn",)


def test_another_sites_export_is_a_source_that_keeps_updating(monkeypatch):
    make_place(city="Bonn")
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(stamps, "_site", lambda: "elsewhere")
        rows = export(Place)
    Place.objects.update(city="Köln")
    load(Place, rows)
    assert stored(Place, "city", "edited") == ("Bonn", [])


def test_a_programs_line_endings_are_no_edit():
    place = make_place(description="one\r\ntwo")
    change_place(place, {"description": "one\ntwo", "city": "Bonn"}, ApiClient("App", "abc"))
    assert place.edited == ["city"]


def test_what_a_spreadsheet_does_by_itself_is_no_edit():
    text = "- one\r\n\r\ntwo  words"
    make_place("=Dom", description=text, source_id="007", latitude=50.12345650001, longitude=7)
    (row,) = export(Place)
    saved = {"description": "- one\n\ntwo words", "source_id": "7", "latitude": "50,1234564"}
    assert load(Place, [row | saved | {"longitude": "7"}]).counts == {"unchanged": 1}
    assert stored(Place, "description", "source_id", "edited") == (text, "007", [])


@given(st.lists(st.text("ab=-é1", min_size=1), min_size=1), st.sampled_from(["\r\n", "  ", "\t"]))
def test_a_cells_digest_follows_its_words_and_not_its_spacing(parts, spacing):
    plain = stamps.digests({"name": " ".join(parts)})
    assert stamps.digests({"name": spacing.join(parts) + spacing}) == plain
    assert stamps.digests({"name": " ".join([*parts, "x"])}) != plain
    assert stamps.read(7, stamps.stamp(7, {"name": " ".join(parts)})) == plain
    assert stamps.read(8, stamps.stamp(7, {})) is None
