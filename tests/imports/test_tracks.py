import csv
import io
import os
import shutil

import pytest
from django.core.management import CommandError, call_command

from apps.catalog.audio.metadata import probe
from apps.catalog.models import Genre, Musician, Rights, Track
from apps.core.exceptions import ExpectedError
from apps.imports.tracks.importer import import_tracks, update_tracks
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from tests.factories import write_tune

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["a.wav", "live/b.flac"]):
        write_tune(tmp_path / "music" / name, seed, seconds=1)
    return tmp_path / "music"


@pytest.fixture
def sheet(folder):
    path = folder / "tracks.csv"
    path.write_text(
        "file,title,artist,composer,genre,licence\n"
        "a.wav,Air,AC/DC; Ensemble,J. S. Bach,hip-hop,CC BY\n"
        "live\\b.flac,Bourrée,ensemble,,Polka,\n"
    )
    return path


def load(path, **options):
    progress = Progress()
    import_tracks(path, progress, **options)
    return progress


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_a_sheet_gives_credits_genres_and_rights(sheet):
    load(sheet)
    air, bourree = Track.objects.all()
    assert air.musician_names == ["J. S. Bach", "AC/DC", "Ensemble"]
    assert (air.genre.name, air.is_cleared, air.duration_s) == ("Hip Hop", True, 1)
    assert (bourree.genre.name, bourree.is_cleared) == ("Polka", False)
    assert (Musician.objects.count(), Genre.objects.count()) == (3, 10)


def test_the_same_audio_is_one_track_under_any_name(sheet, folder):
    load(sheet)
    shutil.copy(folder / "a.wav", folder / "copy.wav")
    Job.objects.all().delete()
    assert load(sheet).counts == {"unchanged": 2}
    assert load(folder).counts == {"unchanged": 2, "repeated": 1}
    assert [track.title for track in Track.objects.all()] == ["Air", "Bourrée"]
    assert not Job.objects.exists()


def test_an_export_imports_unchanged(sheet, tmp_path):
    load(sheet, cleared=True)
    output = io.StringIO()
    call_command("export_tracks", stdout=output)
    assert "a.wav,Air,AC/DC; Ensemble,J. S. Bach,Hip Hop" in output.getvalue()
    (tmp_path / "export.csv").write_text(output.getvalue())
    assert load(tmp_path / "export.csv").counts == {"unchanged": 2}


def test_a_changed_sheet_updates_all_but_a_curators_edits(sheet):
    load(sheet)
    Track.objects.filter(title="Air").update(rights=Rights.WITHHELD, edited=["rights"])
    Musician.objects.filter(name="J. S. Bach").update(name="Johann Sebastian Bach")
    sheet.write_text(sheet.read_text().replace("AC/DC; ", ""))
    load(sheet, cleared=True)
    air, bourree = Track.objects.all()
    assert air.musician_names == ["Johann Sebastian Bach", "Ensemble"]
    assert (air.is_cleared, bourree.is_cleared) == (False, True)


def test_clutter_is_passed_over_and_one_bad_file_stops_nothing(folder):
    for name in ["._a.mp3", "cover.jpg", "Thumbs.db", "broken.mp3"]:
        (folder / name).write_bytes(b"no sound")
    (folder / "a.wav").rename(folder / os.fsdecode(b"caf\xe9.mp3"))
    progress = load(folder)
    assert progress.counts == {"added": 2, "unreadable": 1}
    assert progress.errors == ["broken.mp3: it is damaged, or not an audio file."]
    assert Track.objects.get(title__startswith="caf").playable_audio.name.endswith(".wav")


def test_a_playlist_named_as_audio_opens_no_other_file(folder):
    (folder / "list.mp3").write_text("ffconcat version 1.0\nfile a.wav\n")
    assert load(folder).counts["unreadable"] == 1


def test_when_every_file_fails_the_job_fails_with_each_reason(tmp_path):
    for name in ["a.mp3", "b.ogg"]:
        (tmp_path / name).touch()
    with pytest.raises(CommandError, match="None of the 2 files"):
        call_command("import_tracks", tmp_path)
    job = Job.objects.get()
    assert (job.status, job.counts, len(job.errors)) == ("failed", {"unreadable": 2}, 2)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("c.wav,C", "there is no file “c.wav”"), (f"d.wav,D,{'x' * 301}", "longer than 300")],
)
def test_a_bad_row_leaves_neither_rows_nor_files(sheet, folder, settings, row, cause):
    write_tune(folder / "d.wav", seed=9, seconds=1)
    sheet.write_text(sheet.read_text() + row)
    with pytest.raises(ExpectedError, match=f"tracks.csv, row 4: .*{cause}"):
        load(sheet)
    assert (Track.objects.count(), Genre.objects.count(), stored_files(settings)) == (0, 9, [])


def test_a_dry_run_stores_nothing(sheet, settings):
    assert load(sheet, dry_run=True).counts == {"added": 2}
    assert (Track.objects.count(), Musician.objects.count(), stored_files(settings)) == (0, 0, [])


def test_an_uploaded_sheet_cannot_reach_the_servers_files(folder):
    with pytest.raises(ExpectedError, match="there is no track"):
        update_tracks("up.csv", f"file\n{folder / 'a.wav'}".encode(), Progress())


def test_every_playable_format_imports_with_its_tags_and_a_copy_for_browsers(sample_data):
    formats = sample_data / "audio-formats"
    manifest = list(csv.DictReader((formats / "manifest.csv").open()))
    assert load(formats).counts["unreadable"] == sum(row["decodes"] == "no" for row in manifest)
    for row in manifest:
        if row["decodes"] != "no":
            Track.objects.all().delete()  # Some of the files differ only in their tags.
            load(formats / row["file"])
            track = Track.objects.get(file_name=row["file"].split("/")[1])
            assert not row["title"] or track.title == row["title"]
            assert not row["artist"] or row["artist"] in track.musician_names
            copy = probe(type(formats)(track.playable_audio.path), "")
            assert copy.plays_in_browsers
            assert track.duration_s == pytest.approx(float(row["decoded_s"]), abs=0.15), row
