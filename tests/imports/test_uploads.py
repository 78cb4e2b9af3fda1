"""Audio that is uploaded, loose or in zips."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from apps.catalog.models import Musician, Track
from apps.imports import audio_batches, jobs
from apps.jobs.models import Job
from tests.catalog.files import workbook, zipped
from tests.factories import run_jobs, write_tune

pytestmark = pytest.mark.django_db


@pytest.fixture
def tunes(tmp_path):
    return [write_tune(tmp_path / f"{n}.mp3", n, seconds=2).read_bytes() for n in range(3)]


@pytest.fixture
def upload(admin_client):
    def send(*files, **fields):
        audio = [SimpleUploadedFile(name, content) for name, content in files]
        admin_client.post("/admin/catalog/track/add/", {"audio": audio, **fields})
        run_jobs(jobs.import_uploaded_audio)
        return Job.objects.filter(kind=jobs.import_uploaded_audio.name).first()

    return send


@pytest.fixture
def mend(admin_client):
    def send(job, **fields):
        """Follow the link on the job's page."""
        page = admin_client.get(f"/admin/jobs/job/{job.pk}/change/").text
        address = re.search(r'href="([^"]+)">Send a mended sheet', page)[1]
        files = {k: SimpleUploadedFile(*v) for k, v in fields.items() if isinstance(v, tuple)}
        reply = admin_client.post(address, fields | files, follow=True)
        run_jobs(jobs.import_uploaded_audio)
        return Job.objects.filter(kind=jobs.import_uploaded_audio.name).first(), reply.text

    return send


def cleared():
    return [track.title for track in Track.objects.cleared()]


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
    assert "list.csv, row 2: there is no file" in job.errors[0]
    assert [track.file_name for track in Track.objects.all()] == ["air.mp3"]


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
    monkeypatch.setattr(audio_batches, "MAX_UNPACKED_BYTES", 1024)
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


def test_the_lock_files_of_an_open_sheet_are_passed_over(upload, tunes):
    locks = {"~$tracks.xlsx": b"\x05Annie".ljust(165), ".~lock.tracks.xlsx#": b",ann,pc,02.01.2027"}
    sheet = workbook(Tracks=[["file", "title"], ["a.mp3", "Air"]])
    files = [("a.mp3", tunes[0]), ("tracks.xlsx", sheet), ("b.zip", zipped(locks)), *locks.items()]
    job = upload(*files, cleared="on")
    assert (job.status, job.errors, cleared()) == ("succeeded", [], ["Air"])


@pytest.mark.parametrize(
    "sheet",
    [
        ("rights.csv", b"file,rights\na.mp3,no\nb.mp3,maybe"),
        ("rights.csv", b"Datei;Freigabe\na.mp3;nein"),
        ("rights.csv", b"title,rights\nAir,no"),
        ("rights.xlsx", workbook(Rights=[["file", "rights"], ["a.mp3", "no"]])[:-40]),
        ("rights.xls", b"\xd0\xcf\x11\xe0"),
    ],
    ids=["cell", "headers", "no file column", "damaged", "old format"],
)
def test_a_bad_sheet_keeps_the_audio_and_clears_none_until_it_is_mended(
    upload, mend, tunes, settings, sheet
):
    good = ("titles.csv", b"file,title,licence\nb.mp3,Jig,CC0")
    job = upload(("a.mp3", tunes[0]), ("b.mp3", tunes[1]), sheet, good, cleared="on")
    assert (job.status, job.counts, cleared()) == ("failed", {"added": 2}, [])
    assert "The audio is imported" in job.failure
    assert job.errors[0].startswith(sheet[0])
    assert {track.title for track in Track.objects.all()} == {"a", "Jig"}

    job, _ = mend(job, sheet_0=("mended.csv", b"file,title,rights\na.mp3,Air,no"))
    assert (job.status, job.counts, cleared()) == ("succeeded", {"updated": 2}, ["Jig"])
    assert (Track.objects.get(title="Air").rights, Track.objects.count()) == ("withheld", 2)
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


def test_all_faults_of_all_sheets_are_reported_at_once(upload, tunes):
    for _ in "ab":
        Musician.objects.create(name="Ann")
    first = "file,rights,expires,artist\nc.mp3,maybe,soon,\na.mp3,,,Ann\na.mp3,,,Bo,Cy\n"
    second = "file\n" + "".join(f"{n}.mp3\n" for n in range(30))
    job = upload(("a.mp3", tunes[0]), ("1.csv", first.encode()), ("2.csv", second.encode()))
    rows = sorted(error.partition(":")[0] for error in job.errors if error.startswith("1"))
    assert rows == [*["1.csv, row 2"] * 3, "1.csv, row 3", "1.csv, row 4"]
    assert (len(job.errors), job.counts) == (35, {"added": 1})


def test_sheets_are_mended_or_left_out_one_after_another(upload, mend, tunes):
    files = {"a/01.mp3": tunes[0], "a/list.csv": "file\n1.mp3", "b/01.mp3": tunes[1], "x.ods": "x"}
    first = upload(("cd.zip", zipped(files)), licence="CC0")
    same, page = mend(first)
    assert (same, "Either choose the mended sheet" in page) == (first, True)

    second, _ = mend(first, sheet_0=("list.csv", b"file\n2.mp3"), without_1="on")
    assert (len(second.errors), cleared()) == (1, [])
    third, _ = mend(second, sheet_0=("list.csv", b"file,title\n01.mp3,Air"))
    assert (third.status, cleared()) == ("succeeded", ["01", "Air"])
    assert "was imported already" in mend(first, without_0="on", without_1="on")[1]


def test_a_files_own_faulty_tag_stops_no_audio(upload, tunes):
    for _ in "ab":
        Musician.objects.create(name="Ann")
    job = upload(("a.mp3", with_artists(tunes[0], "Ann")), ("b.mp3", tunes[1]))
    assert job.counts == {"added": 2}
    assert job.errors[0].startswith("a.mp3: its artist is left out, as “Ann” fits several")
