import io
import os
import time
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.backups import integrity, inventory
from apps.backups.jobs import clear_up
from apps.catalog.models import Picture
from apps.core.storage import media
from apps.imports import jobs, uploads
from apps.jobs import runner
from apps.jobs.models import Job, Status
from apps.jobs.progress import Progress
from tests.backups.sites import all_files, stored_track
from tests.factories import make_place, run_jobs

pytestmark = pytest.mark.django_db


def faults(**options):
    found = integrity.check_files(Progress(), **options)
    return [*found.missing, *found.altered, *found.orphaned]


def make_picture(content=b"picture"):
    return Picture.objects.create(place=make_place(), image=ContentFile(content, "a.png"))


def age(name, **how_long):
    then = time.time() - timedelta(**how_long).total_seconds()
    os.utime(media.path(name), (then, then))


def begin_import(**fields):
    now = timezone.now()
    fields |= {"status": Status.RUNNING, "started_at": now, "heartbeat_at": now}
    return Job.objects.create(kind=jobs.import_tracks.name, worker="elsewhere:1", **fields)


@pytest.mark.parametrize("in_bucket", [False, True])
def test_each_fault_is_listed_with_what_to_do(tmp_path, request, settings, capsys, in_bucket):
    if in_bucket:
        request.getfixturevalue("bucket").use(settings)
    _, lost, changed = (stored_track(tmp_path, seed) for seed in range(3))
    picture = make_picture()
    call_command("check_data")
    assert capsys.readouterr().out == "All is well. Files checked: 4.\n"

    media.delete(lost.audio.name)
    for name in (changed.audio.name, picture.image.name, "audio/stray.mp3"):
        media.put(name, io.BytesIO(b"Picture"))
    with pytest.raises(CommandError, match=r"(?s)1 missing, 2 altered, 1 orphaned.*backup.*--del"):
        call_command("check_data")
    assert capsys.readouterr().out.splitlines() == [
        f"missing: {lost.audio} (track {lost.pk})",
        f"altered: {changed.audio} (track {changed.pk})",
        f"altered: {picture.image} (picture {picture.pk})",
        "orphaned: audio/stray.mp3",
    ]

    before = set(all_files())
    assert len(faults(delete_orphans=True)) == 3
    assert before - set(all_files()) == {"audio/stray.mp3"}


def test_work_in_progress_is_no_fault(tmp_path):
    media.put("old.mp3", io.BytesIO(b"x"))
    age("old.mp3", hours=1)
    uploads.keep([SimpleUploadedFile("places.csv", b"name")])
    begin_import()
    unsaved = stored_track(tmp_path, save=False)
    assert faults() == ["old.mp3"]
    assert faults(delete_orphans=True) == []
    assert media.exists(unsaved.audio.name)


def test_rows_that_come_and_go_during_the_check_are_no_fault(tmp_path, monkeypatch):
    going, coming = stored_track(tmp_path, 0), stored_track(tmp_path, 1, save=False)

    class Deleting(Progress):
        def begin(self, stage, total=None):
            if going.pk:
                going.delete()

    monkeypatch.setattr(inventory.time, "sleep", lambda seconds: coming.save())
    assert integrity.check_files(Deleting()) == integrity.Findings(checked=1)


def test_old_audio_is_not_deleted_under_an_import_that_may_take_it_up(tmp_path):
    name = stored_track(tmp_path, save=False).audio.name
    age(name, hours=1)
    begin_import()
    assert faults(delete_orphans=True) == [name]


def test_a_replaced_picture_leaves_no_orphan():
    picture = make_picture()
    picture.image = ContentFile(b"another", "b.png")
    picture.save()
    assert list(all_files().values()) == [b"another"]


def test_what_a_killed_import_left_is_cleared_and_nothing_else(tmp_path):
    of_a_lost_database = stored_track(tmp_path, 0, save=False).audio.name
    age(of_a_lost_database, hours=1)
    begin_import()
    kept, _ = stored_track(tmp_path, 1), stored_track(tmp_path, 2, save=False)
    runner.release(Job.objects.all(), crashed=True)
    assert faults() == [of_a_lost_database]
    run_jobs(clear_up)
    assert set(all_files()) == {of_a_lost_database, kept.audio.name}


def test_a_job_that_died_long_ago_takes_no_later_file_with_it(tmp_path):
    begin_import()
    last_week = timezone.now() - timedelta(days=7)
    Job.objects.update(started_at=last_week, heartbeat_at=last_week)
    later = stored_track(tmp_path, save=False).audio.name
    runner.release(Job.objects.all(), crashed=True)
    run_jobs(clear_up)
    assert faults() == [later]


def test_clearing_up_waits_for_a_job_that_runs_again(tmp_path):
    job = begin_import(queue="imports")
    left = stored_track(tmp_path, save=False).audio.name
    runner.release(Job.objects.all(), crashed=True)
    runner.run_queued(Job.objects.get(kind=clear_up.name).pk)
    assert media.exists(left)
    again = Job.objects.get(kind=clear_up.name, status="queued")
    assert again.due_at - again.created_at > timedelta(seconds=9)
    runner.cancel(Job.objects.filter(pk=job.pk))
    Job.objects.update(finished_at=timezone.now() - timedelta(minutes=1))
    run_jobs(clear_up)
    assert not media.exists(left)


def test_uploads_that_nobody_imported_expire():
    (old,) = uploads.listing(uploads.keep([SimpleUploadedFile("old.csv", b"a")]))
    media.put("graphs/old.ttl", io.BytesIO(b"b"))
    for name in (old.name, "graphs/old.ttl"):
        age(name, days=8)
    uploads.keep([SimpleUploadedFile("new.csv", b"c")])
    assert [Path(name).name for name in all_files()] == ["new.csv"]
