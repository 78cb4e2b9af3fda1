import errno
import hashlib
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models.signals import post_save
from filelock import FileLock

from apps.backups import archives
from apps.backups.backup import back_up
from apps.backups.restore import restore
from apps.catalog.models import Place, Track
from apps.core.exceptions import ExpectedError
from apps.core.storage import folder, media
from apps.imports import uploads
from apps.jobs.progress import Progress
from apps.tagging.models import TextVector
from tests.backups.sites import all_files, all_rows, stored_track
from tests.catalog.files import zipped
from tests.factories import judge, make_place

pytestmark = pytest.mark.django_db


@pytest.fixture
def backup(tmp_path):
    make_place("Tab\t, line\n, \\N, “Dom” 🎼", latitude=0.1 + 0.2, longitude=1e-300)
    make_place("Pulled down").delete()
    judge(stored_track(tmp_path), "Calm")
    TextVector.objects.create(key="k", vector=bytes(range(256)))
    uploads.keep([SimpleUploadedFile("waiting.csv", b"")])
    call_command("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def schema():
    with connection.cursor() as cursor:
        found = {
            table: sorted(
                repr({**constraint, "definition": None, "options": None})
                for constraint in connection.introspection.get_constraints(cursor, table).values()
            )
            for table in connection.introspection.table_names()
        }
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name FROM sqlite_master WHERE type IN ('trigger', 'view')")
            found["others"] = sorted(cursor.fetchall())
    return found


def elsewhere(work):
    """Do it on another connection, as a curator would."""

    def run():
        with closing(connection):
            return work()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


class Meddling(Progress):
    """Does something once, elsewhere, at the start of each stage that is named."""

    def __init__(self, deeds):
        super().__init__()
        self.deeds = deeds

    def begin(self, stage, total=None):
        if deed := self.deeds.pop(stage, None):
            elsewhere(deed)


def test_every_row_and_file_comes_back_and_no_id_is_given_twice(backup, tmp_path):
    before = all_rows(), all_files(), schema()
    assert backup.stat().st_mode & 0o777 == 0o600
    later_id = make_place("Later").pk
    Track.objects.get().delete()
    stored_track(tmp_path, seed=1)

    saved = []
    post_save.connect(listen := lambda sender, **details: saved.append(sender))
    call_command("restore", backup, overwrite=True)
    post_save.disconnect(listen)
    assert (all_rows(), all_files(), schema()) == before
    assert saved == []
    assert make_place().pk > later_id


def test_a_site_moves_to_a_bucket_and_back(backup, tmp_path, bucket, settings):
    files, in_folder = all_files(), settings.STORAGES
    bucket.use(settings)
    call_command("restore", backup, overwrite=True)
    assert all_files() == files
    call_command("backup", backup)
    settings.STORAGES, settings.MEDIA_ROOT = in_folder, tmp_path / "new"
    call_command("restore", backup, overwrite=True)
    assert all_files() == files


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(tmp_path):
    gone, kept = stored_track(tmp_path, 0), stored_track(tmp_path, 1)
    brief = stored_track(tmp_path, 2, save=False)

    def as_tables_are_copied():
        Track.objects.get().delete()
        judge(make_place("Too late"), "Calm")

    progress = Meddling(
        {
            "Copying files": lambda: (gone.delete(), brief.save()),
            "Copying the newest files": brief.delete,  # The first snapshot names it.
            "Copying tables": as_tables_are_copied,
        }
    )
    path, manifest = back_up(tmp_path / "site.zip", progress)
    assert (progress.deeds, manifest.files, manifest.missing) == ({}, [kept.audio.name], [])
    restore(path, Progress(), overwrite=True)
    assert (Track.objects.get(), Place.objects.count()) == (kept, 0)
    call_command("check_data")


def test_a_lost_file_is_reported_and_the_earlier_backup_is_kept(backup):
    earlier = backup.read_bytes()
    media.delete(Track.objects.get().audio.name)
    with pytest.raises(CommandError, match="1 had been lost"):
        call_command("backup", backup)
    assert backup.read_bytes() == earlier
    assert archives.is_backup(backup.with_name("site-incomplete.zip"))


def test_a_backup_that_fills_the_disk_leaves_the_earlier_one(backup, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = backup.read_bytes(), set(backup.parent.iterdir())
    monkeypatch.setattr(archives.Writer, "add", full)
    with pytest.raises(CommandError, match="No space left"):
        call_command("backup", backup)
    assert (backup.read_bytes(), set(backup.parent.iterdir())) == before


@pytest.mark.parametrize("name", ["notes.txt", "nowhere/site.zip", "."])
def test_a_backup_replaces_nothing_but_a_backup(tmp_path, name):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CommandError, match=r"no backup|no folder"):
        call_command("backup", tmp_path / name)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_data_is_not_overwritten_unasked_or_under_a_server(backup, settings):
    with pytest.raises(CommandError, match="--overwrite"):
        call_command("restore", backup)
    with FileLock(settings.DATA_DIR / "serve.lock"), pytest.raises(CommandError, match="Stop it"):
        call_command("restore", backup, overwrite=True)


def test_a_restore_that_fails_leaves_the_old_site_whole(backup, tmp_path, monkeypatch):
    Track.objects.get().delete()
    media.delete_folder("uploads")
    stored_track(tmp_path, seed=1)
    before, move = (all_rows(), all_files()), folder.move_into_place

    def room_for_one(draft, target):
        if target.suffix == ".csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        move(draft, target)

    monkeypatch.setattr(folder, "move_into_place", room_for_one)
    with pytest.raises(CommandError, match="No space left"):
        call_command("restore", backup, overwrite=True)
    assert (all_rows(), all_files()) == before


def test_a_faulty_archive_is_refused_before_anything_is_touched(backup, tmp_path):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[archives.MANIFEST])
    audio = f"media/{Track.objects.get().audio}"

    def changed(files=(), **fields):
        return zipped(members | {archives.MANIFEST: json.dumps(manifest | fields)} | dict(files))

    def with_file(name):
        checksums = manifest["sha256"] | {name: hashlib.sha256(b"x").hexdigest()}
        return changed({name: b"x"}, sha256=checksums)

    whole = backup.read_bytes()
    flipped = bytearray(whole)
    flipped[whole.index(members[audio]) + 100] ^= 1
    cases = [
        ("not a backup", b"text"),
        ("not a backup", zipped({"song.mp3": b""})),
        ("cut short", whole[: len(whole) // 2]),
        ("damaged", bytes(flipped)),
        ("damaged", changed({archives.MANIFEST: "[]"})),
        ("has been altered", changed({audio: b"other"})),
        ("it lacks", zipped({name: data for name, data in members.items() if name != audio})),
        ("its tables", changed(tables={})),
        ("leads outside", with_file("media/../../escaped")),
        ("leads outside", with_file(f"media/{tmp_path}/escaped")),
        ("newer release", changed(format=2, tables="laid out anew")),
        ("newer release", changed(migrations=[*manifest["migrations"], ["catalog", "9999_x"]])),
    ]
    make_place("Later")
    before = all_rows(), all_files()
    for message, content in cases:
        backup.write_bytes(content)
        with pytest.raises(ExpectedError, match=message):
            restore(backup, Progress(), overwrite=True)
    with pytest.raises(CommandError, match="cannot be read"):
        call_command("restore", tmp_path / "none.zip", overwrite=True, stderr=io.StringIO())
    assert (all_rows(), all_files()) == before
