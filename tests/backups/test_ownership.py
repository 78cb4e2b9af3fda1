"""An operator forgets a setting, and loses nothing by it."""

import io
import os
import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.backups import jobs, ownership
from apps.backups.archives import opened
from apps.catalog.models import Track
from apps.core.exceptions import ExpectedError
from apps.core.storage import media
from apps.core.storage.base import ForeignMediaError
from apps.core.storage.owners import MARK, database_id
from apps.guides.jobs import update_bundles
from apps.imports import uploads
from apps.jobs.models import Job
from tests.backups.sites import RELEASE_0_2, all_files, release_0_2_site, stored_track
from tests.factories import make_place, run_jobs, write_tune
from tests.sites import Site

ANOTHER_DATABASE = datetime(2020, 1, 1, tzinfo=UTC)
FOREIGN = "belongs to another database"


def refusal(site, *arguments):
    done = site.run(*arguments, check=False)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    return done.stderr


def files_of(site):
    return {path: path.read_bytes() for path in site.data_dir.glob("media/**/*") if path.is_file()}


@pytest.mark.parametrize(
    "command", ["backup site.zip", "check_data --delete-orphans", "export_places", "recommend Dom"]
)
def test_a_command_that_only_reads_makes_no_site(tmp_path, command):
    assert "There is no site" in refusal(Site(tmp_path), *command.split())
    assert list(tmp_path.iterdir()) == []


def test_a_backup_sets_up_no_postgresql_database_and_makes_up_no_key(tmp_path, postgresql_url):
    site = Site(tmp_path, PLACEMUSIC_DATABASE_URL=postgresql_url)
    assert f"no site in {site.data_dir}" in refusal(site, "backup", "site.zip")
    assert list(tmp_path.iterdir()) == []
    site.env["PLACEMUSIC_SECRET_KEY"] = "a key that every machine of this site shares"
    assert "no site in that database" in refusal(site, "backup", "site.zip")
    assert site.query("SELECT * FROM pg_tables WHERE schemaname = 'public'") == []


def test_a_backup_made_by_0_2_is_replaced_by_its_own_site_alone(site, tmp_path_factory):
    own = release_0_2_site(tmp_path_factory.mktemp("own"))
    backup = shutil.copy(RELEASE_0_2 / "site.zip", site.folder / "site.zip")
    site.env["PLACEMUSIC_SECRET_KEY"] = (own.data_dir / "secret_key").read_text()
    for _ in ("as 0.2.0 wrote it", "with its database's id"):
        before = backup.read_bytes()
        assert "backup of another site" in refusal(site, "backup", backup)
        assert backup.read_bytes() == before
        own.run("backup", backup)
        assert backup.read_bytes() != before


@pytest.mark.django_db
def test_a_site_with_another_history_keeps_off_a_backup_however_many_ids_it_gave_out(monkeypatch):
    with opened(RELEASE_0_2 / "site.zip") as backup:
        monkeypatch.setattr(ownership.schema, "last_ids", lambda: backup.manifest.last_ids)
        assert not ownership.is_own_backup(backup)


@pytest.mark.parametrize("is_marked", [True, False], ids=["marked", "as 0.2.0 left it"])
def test_forgetting_the_database_deletes_no_media(
    tmp_path, postgresql_url, migrated_sqlite, is_marked
):
    site, forgetful = Site(tmp_path, PLACEMUSIC_DATABASE_URL=postgresql_url), Site(tmp_path)
    site.run("restore", RELEASE_0_2 / "site.zip")
    if not is_marked:
        (site.data_dir / "media" / MARK).unlink()
    before = files_of(site)

    assert "There is no site" in refusal(forgetful, "check_data", "--delete-orphans")
    assert FOREIGN in refusal(forgetful, "worker")
    shutil.copy(migrated_sqlite, site.data_dir / "db.sqlite3")  # As an earlier slip left it.
    assert FOREIGN in refusal(forgetful, "check_data", "--delete-orphans")
    assert files_of(site) == before
    assert "All is well" in site.run("check_data", "--delete-orphans").stdout


def test_the_database_that_a_site_moved_from_has_neither_its_media_nor_its_backup(
    tmp_path, postgresql_url
):
    left, moved = release_0_2_site(tmp_path), Site(tmp_path, PLACEMUSIC_DATABASE_URL=postgresql_url)
    left.run("backup", "site.zip")
    shutil.copytree(left.data_dir, elsewhere := tmp_path / "copy")
    moved.run("restore", "site.zip")
    earlier = files_of(moved)
    moved.run("import_tracks", write_tune(tmp_path / "new/New.wav", 50, seconds=1).parent)
    moved.run("backup", "site.zip")

    assert FOREIGN in refusal(left, "check_data", "--delete-orphans")
    with_its_own_media = Site(tmp_path, PLACEMUSIC_DATA_DIR=str(elsewhere))
    assert "has moved to" in refusal(with_its_own_media, "backup", "site.zip")

    (moved.data_dir / "media" / MARK).unlink()  # As if it had moved under 0.2.0, long ago.
    for path in files_of(moved).keys() - earlier.keys():
        os.utime(path, (later := time.time() + timedelta(weeks=1000).total_seconds(), later))
    assert FOREIGN in refusal(left, "check_data", "--delete-orphans")
    assert "Files that it does not name: 1." in left.run("adopt_media").stdout
    assert FOREIGN in refusal(moved, "check_data")


@pytest.mark.django_db
@pytest.mark.parametrize("in_bucket", [False, True])
def test_a_running_site_deletes_nothing_once_its_media_is_anothers(
    tmp_path, request, settings, in_bucket
):
    if in_bucket:
        request.getfixturevalue("bucket").use(settings)
    track = stored_track(tmp_path, save=False)
    media.put("bundles/1.zip", io.BytesIO(b"theirs"))
    upload = uploads.keep([SimpleUploadedFile("places.csv", b"name")])
    media.mark_owners([ANOTHER_DATABASE])
    before, now = all_files(), timezone.now()

    jobs.clear_up.enqueue(since=(now - timedelta(hours=1)).isoformat(), until=now.isoformat())
    update_bundles.enqueue()
    run_jobs(jobs.clear_up, update_bundles)
    assert Job.objects.filter(failure__contains=FOREIGN).count() == 2
    for delete in (track.discard_audio, lambda: uploads.discard(upload)):
        with pytest.raises(ForeignMediaError):
            delete()
    for command in (["check_data", "--delete-orphans"], ["backup", tmp_path / "site.zip"]):
        with pytest.raises(CommandError, match=FOREIGN):
            call_command(*command)
    assert all_files() == before


@pytest.mark.django_db
def test_a_restore_keeps_off_another_sites_media(tmp_path):
    stored_track(tmp_path)
    media.mark_owners([ANOTHER_DATABASE])
    before = all_files()
    with pytest.raises(CommandError, match="belongs to another site"):
        call_command("restore", RELEASE_0_2 / "site.zip", overwrite=True)
    assert (all_files(), media.owners()) == (before, {ANOTHER_DATABASE})


@pytest.mark.django_db
def test_a_restore_takes_over_its_sites_newer_media_only_when_told_and_deletes_none(tmp_path):
    track = stored_track(tmp_path)
    call_command("backup", tmp_path / "site.zip")
    time.sleep(0.02)  # A file's clock is coarser than ours.
    stored_track(tmp_path, seed=1)
    media.mark_owners([ANOTHER_DATABASE])
    before = all_files()
    with opened(tmp_path / "site.zip") as backup, pytest.raises(ExpectedError, match="--overwrite"):
        ownership.require_room_in_media(backup.manifest, overwrite=False)
    call_command("restore", tmp_path / "site.zip", overwrite=True)
    assert (all_files(), media.owners()) == (before, {database_id()})
    assert Track.objects.get() == track


@pytest.mark.django_db
def test_a_site_that_was_put_back_goes_on_replacing_its_backups(tmp_path, admin_user):
    call_command("backup", first := tmp_path / "first.zip")
    for name in ("Once", "Twice"):
        call_command("restore", first, overwrite=True)
        make_place(name)
        call_command("backup", nightly := tmp_path / "nightly.zip")
        with opened(nightly) as backup:
            assert backup.manifest.database == database_id()
