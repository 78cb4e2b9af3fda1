"""Audio that is uploaded, loose or in zips."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from apps.catalog.models import Track
from apps.curation.sheets import bundles, jobs
from apps.jobs.models import Job
from tests.catalog.files import zipped
from tests.factories import run_jobs, write_tune

pytestmark = pytest.mark.django_db


@pytest.fixture
def tunes(tmp_path):
    return [write_tune(tmp_path / f"{n}.mp3", n, seconds=2).read_bytes() for n in range(3)]


@pytest.fixture
def upload(admin_client):
    def send(*files):
        audio = [SimpleUploadedFile(name, content) for name, content in files]
        admin_client.post("/admin/catalog/track/add/", {"audio": audio})
        run_jobs(jobs.import_uploaded_audio)
        return Job.objects.filter(kind=jobs.import_uploaded_audio.path).first()

    return send


def with_artists(mp3, *values):
    """Put an ID3v2.4 tag in front, which parts a frame's values with NULs."""
    text = b"\x03" + "\0".join(values).encode()
    frame = b"TPE1" + len(text).to_bytes(4) + b"\0\0" + text
    return b"ID3\x04\0\0" + len(frame).to_bytes(4) + frame + mp3


def test_each_file_gets_a_result(upload, tunes):
    upload(("old.mp3", tunes[0]))
    album = zipped({"cd/air.mp3": tunes[1], "cover.jpg": "", "__MACOSX/cd/._air.mp3": "x"})
    job = upload(("again.mp3", tunes[0]), ("a.zip", album), ("b.zip", b"no"), ("c.mp3", b""))
    assert job.notes == [
        "Passed over, as neither audio nor a sheet: a.zip/cover.jpg.",
        "again.mp3: already here, as “old”.",
        "a.zip/cd/air.mp3: added, as “air”.",
    ]
    assert [error.split(": it is damaged")[0] for error in job.errors] == ["b.zip", "c.mp3"]


def test_files_of_one_name_both_keep_it(upload, tunes):
    upload(("01.mp3", tunes[0]), ("01.mp3", tunes[1]))
    assert [track.file_name for track in Track.objects.all()] == ["01.mp3", "01.mp3"]


def test_a_sheet_in_a_zip_describes_the_audio_beside_it(tunes, tmp_path, settings):
    files = {"x/a/01.mp3": tunes[0], "x/b/01.mp3": tunes[1], "x/Jig.mp3": tunes[2]}
    files["x/list.csv"] = "file,title\na/01.mp3,Air\nB\\01.MP3,Bourrée"
    files["x/sales.csv"] = "month,sum\nMay,3"
    (tmp_path / "album.zip").write_bytes(zipped(files))
    call_command("import_tracks", tmp_path / "album.zip")
    assert [track.title for track in Track.objects.all()] == ["Air", "Bourrée", "Jig"]
    assert not list((settings.MEDIA_ROOT / ".scratch").iterdir())


@pytest.mark.parametrize("path", ["{folder}/1.mp3", "../../../../1.mp3", "../../../../../1.mp3"])
def test_a_sheet_reaches_no_file_outside_its_upload(upload, tunes, tmp_path, path):
    sheet = f"file\n{path.format(folder=tmp_path)}".encode()
    job = upload(("list.csv", sheet), ("air.mp3", tunes[0]))
    assert "list.csv, row 2: there is no file" in job.failure
    assert not Track.objects.exists()


def test_a_zip_writes_nothing_outside_and_a_zip_in_it_stays_shut(upload, tunes, tmp_path):
    files = {"../../../out.mp3": tunes[0], f"{tmp_path}/out.mp3": tunes[1]}
    job = upload(("a.zip", zipped(files | {"more.zip": zipped({"in.mp3": tunes[2]})})))
    assert job.counts == {"added": 2}
    assert job.notes[0].startswith("a.zip/more.zip: a zip in a zip is not opened")
    assert not list(tmp_path.rglob("out.mp3"))


def test_one_damaged_file_in_a_zip_stops_no_other(upload, tunes):
    album = bytearray(zipped({"a.mp3": tunes[0], "b.mp3": tunes[1]}))
    album[2000] ^= 0xFF
    job = upload(("a.zip", bytes(album)))
    assert job.errors == ["a.zip/a.mp3: it is damaged in the zip."]
    assert Track.objects.get().title == "b"


def test_a_zip_past_the_limit_is_refused(upload, tunes, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_UNPACKED_BYTES", 1024)
    job = upload(("a.zip", zipped({"air.mp3": tunes[0]})))
    assert (job.status, job.errors) == ("failed", ["a.zip: it may unpack to at most 1.0\xa0KB."])


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["Ann; Bob"], ["Ann", "Bob"]),
        (["AC/DC"], ["AC/DC"]),
        (["AC/DC", "Björk"], ["AC/DC", "Björk"]),
        (["Ann feat. Bob", "Ann", "Bob"], ["Ann", "Bob"]),
    ],
)
def test_a_files_artists_each_get_a_credit(upload, tunes, values, names):
    upload(("air.mp3", with_artists(tunes[0], *values)))
    assert Track.objects.get().musician_names == names


def test_a_file_with_a_damaged_frame_or_a_wrong_name_is_kept(upload, tunes):
    middle = len(tunes[0]) // 2
    upload(("a.mp3", tunes[0][:middle] + b"\xff" * 300 + tunes[0][middle:]), ("b.wav", tunes[1]))
    assert [track.playable_audio.name[-4:] for track in Track.objects.all()] == [".mp3", ".mp3"]
