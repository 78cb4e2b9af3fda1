import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.db import connection, connections
from django.utils import timezone

from apps.core.exceptions import Cancelled, ExpectedError
from apps.jobs import runner, tasks
from apps.jobs.chunks import ChunkedWork, help_with, spread
from apps.jobs.kinds import job
from apps.jobs.models import Chunk, Job, Queue, Status
from apps.jobs.progress import Progress
from apps.jobs.workers import worker_name
from tests.databases import at_once
from tests.sites import Site, wait_for

pytestmark = pytest.mark.django_db


class Naming(ChunkedWork):
    """Makes a user of each number, and says who made it."""

    def __init__(self, by):
        self.by = by

    def meanwhile(self):
        """Called during the first chunk that the job does itself."""

    def refuses(self, items):
        return False

    def do(self, items, progress):
        if self.refuses(items):
            raise ExpectedError("No more names.")
        if self.by == "mortal" and 4 in items:
            os.kill(os.getpid(), signal.SIGKILL)
        for number in items:
            User.objects.create(username=str(number), last_name=self.by)
            progress.count("named")
        if 7 in items:
            progress.error("Seven is odd: \udcff")
        if self.by == "job" and items[0] == 0:
            self.meanwhile()


@job("name_users", "Name users", Queue.IMPORTS)
def name_users(progress, count=9, by="other"):
    spread(Naming("job"), range(count), progress, stage="Naming", size=2, by=by)


@pytest.fixture
def run(monkeypatch):
    def run(meanwhile=lambda job_id: None, **arguments):
        queued = name_users.enqueue(**arguments)
        monkeypatch.setattr(Naming, "meanwhile", lambda self: meanwhile(queued.pk))
        runner.run_queued(queued.pk)
        assert not Chunk.objects.exists()
        return Job.objects.get(pk=queued.pk)

    return run


def makers():
    """Return the first letter of who made each user, in the order of their numbers."""
    return "".join(
        city[0] for city in User.objects.order_by("username").values_list("last_name", flat=True)
    )


@pytest.mark.parametrize(
    ("meanwhile", "expected"), [(lambda job_id: None, "jjjjjjjjj"), (help_with, "jjooooooo")]
)
def test_a_job_reports_the_same_whoever_did_its_chunks(run, meanwhile, expected):
    done = run(meanwhile)
    assert (done.status, done.done, done.total, done.summary) == ("succeeded", 9, 9, "9 named")
    assert (done.errors, makers()) == (["Seven is odd: ?"], expected)


def test_work_outside_a_job_needs_no_rows():
    name_users.function(progress := Progress())
    assert (progress.done, makers()) == (9, "jjjjjjjjj")


def test_workers_that_race_do_each_chunk_once(run):
    def help_from_four(job_id):
        with closing(connections["default"]):
            at_once(lambda: help_with(job_id))

    with ThreadPoolExecutor(1) as pool:
        done = run(lambda job_id: pool.submit(help_from_four, job_id), count=60)
    names = sorted(map(int, User.objects.values_list("username", flat=True)))
    assert (done.summary, names) == ("60 named", [*range(60)])


def test_the_chunks_of_a_dead_and_of_a_lost_worker_are_done_again(run):
    with subprocess.Popen(["true"]) as ended:
        hour = timedelta(hours=1)

    def take_two(job_id):
        first, second = (Chunk.objects.filter(pk=row.pk) for row in Chunk.objects.all()[:2])
        first.update(status="running", worker=worker_name(ended.pid), started_at=now + hour)
        second.update(status="running", worker="elsewhere:1", started_at=now - hour)

    now = timezone.now()
    assert (run(take_two).summary, makers()) == ("9 named", "jjjjjjjjj")


def test_a_worker_that_fails_leaves_its_chunk_to_the_job(run, monkeypatch, caplog):
    monkeypatch.setattr(Naming, "refuses", lambda self, items: self.by == "other" and 4 in items)
    assert (run(help_with).summary, makers()) == ("9 named", "jjoojjjjj")
    assert "No more names." in caplog.text


def test_a_chunk_that_fails_everywhere_fails_the_job(run, monkeypatch):
    monkeypatch.setattr(Naming, "refuses", lambda self, items: 4 in items)
    failed = run(help_with)
    assert (failed.status, failed.failure, makers()) == ("failed", "No more names.", "jjoo")


def test_a_cancelled_job_leaves_nothing_for_other_workers(monkeypatch):
    def cancel(self):
        runner.cancel(Job.objects.all())
        wait_for(lambda: progress.is_cancelled)

    monkeypatch.setattr(Naming, "meanwhile", cancel)
    with pytest.raises(Cancelled):
        runner.run_here(name_users, progress := Progress())
    help_with(Job.objects.get(status=Status.CANCELLED).pk)
    assert makers() == "jj"


def test_a_run_that_was_given_up_on_does_not_take_its_stage_for_done(run):
    again = run(lambda job_id: runner.release(Job.objects.all(), crashed=True))
    assert (again.status, makers()) == (Status.QUEUED, "jj")


def test_a_job_that_is_due_comes_before_another_jobs_chunks(run):
    def help_with_one_due(job_id):
        Job.objects.create(kind="other", queue=Queue.IMPORTS)
        help_with(job_id)

    assert (run(help_with_one_due).summary, makers()) == ("9 named", "jjjjjjjjj")


def test_a_commands_job_calls_its_queues_workers_one_at_a_time(monkeypatch):
    sent = []
    task = SimpleNamespace(apply_async=lambda ids, queue, retry: sent.append(queue))
    monkeypatch.setattr(tasks, "run_chunks", task)

    def dispatch(self):
        tasks.dispatch([Queue.RANKING])
        assert sent == []
        at_once(lambda: tasks.dispatch([Queue.IMPORTS]))

    monkeypatch.setattr(Naming, "meanwhile", dispatch)
    runner.run_here(name_users, Progress())
    assert sent == [Queue.IMPORTS]


@pytest.mark.once
def test_a_real_worker_helps_a_command_and_is_killed_midway(tmp_path, monkeypatch):
    site = Site(tmp_path)
    site.data_dir.mkdir()
    (site.data_dir / "db.sqlite3").symlink_to(connection.settings_dict["NAME"])
    monkeypatch.setattr(Naming, "meanwhile", lambda self: wait_for(is_killed))

    def is_killed():
        return "restarting" in log.read_text()

    with site.working("imports") as (_, log):
        done = runner.run_here(name_users, Progress(), count=6, by="mortal")
    assert (done.summary, makers()) == ("6 named", "jjmmjj")
