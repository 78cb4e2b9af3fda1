import errno
import gc
import socket
import subprocess
from datetime import timedelta
from types import SimpleNamespace

import pytest
from celery.signals import task_postrun
from django.utils import timezone

from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.jobs import heartbeat, runner, tasks
from apps.jobs.kinds import job
from apps.jobs.models import Job, Queue, Status
from apps.jobs.progress import Progress
from apps.jobs.workers import worker_name
from placemusic.memory import give_back
from tests.databases import at_once
from tests.factories import make_place
from tests.sites import wait_for

pytestmark = pytest.mark.django_db


@job("count_sheep", "Count sheep", Queue.ANALYSIS)
def count_sheep(progress, sheep=3, then=""):
    for _ in progress.over("Counting", range(sheep)):
        progress.count("sheep")
    progress.error("One got away: \udcff")
    if then == "refuse":
        raise ExpectedError("The gate is shut.")
    if then == "crash":
        raise KeyError("wolf")
    if then == "cancel":
        runner.cancel(Job.objects.all())
        wait_for(progress.advance)
    if then == "fill the disk":
        raise OSError(errno.ENOSPC, "No space left on device")
    if then == "oversleep":
        Job.objects.update(status=Status.QUEUED)  # As a sweeper would, meanwhile.
        make_place()
    if then == "watch":
        wait_for(lambda: Job.objects.filter(status=Status.RUNNING, done=sheep).exists())


@pytest.fixture(autouse=True)
def no_patience(monkeypatch):
    monkeypatch.setattr(runner, "LAST_CHANCE_S", 0)


def finished(queued):
    runner.run_queued(queued.pk)
    return Job.objects.get(pk=queued.pk)


def abandon(queued):
    long_ago = timezone.now() - timedelta(hours=1)
    Job.objects.filter(pk=queued.pk).update(status=Status.RUNNING, heartbeat_at=long_ago)
    runner.release_abandoned()
    return Job.objects.get(pk=queued.pk)


def test_a_job_keeps_its_progress_counts_and_errors():
    done = finished(count_sheep.enqueue(sheep=5))
    assert (done.status, done.done, done.total, done.summary) == ("succeeded", 5, 5, "5 sheep")
    assert done.errors == ["One got away: ?"]


def test_progress_is_visible_while_the_job_runs():
    assert finished(count_sheep.enqueue(then="watch")).status == Status.SUCCEEDED


def test_an_expected_failure_differs_from_a_crash():
    refused = finished(count_sheep.enqueue(then="refuse"))
    crashed = finished(count_sheep.enqueue(then="crash"))
    assert (refused.status, refused.failure) == (Status.FAILED, "The gate is shut.")
    assert crashed.status == Status.CRASHED
    assert "KeyError: 'wolf'" in crashed.failure


def test_a_waiting_job_is_dropped_and_a_running_one_stops_at_its_next_step():
    running_job, waiting_job = count_sheep.enqueue(then="cancel"), count_sheep.enqueue()
    assert finished(running_job).status == Status.CANCELLED
    assert (finished(waiting_job).status, finished(waiting_job).done) == (Status.CANCELLED, 0)


def test_requests_share_a_waiting_job_at_the_earliest_time():
    late = count_sheep.enqueue(delay_s=60)
    assert count_sheep.enqueue(delay_s=600).due_at == late.due_at
    assert count_sheep.enqueue().due_at <= timezone.now()
    assert Job.objects.count() == 1
    assert count_sheep.enqueue(sheep=9).pk != late.pk


def test_a_message_delivered_twice_runs_once():
    first = finished(count_sheep.enqueue())
    assert finished(first).started_at == first.started_at


def test_only_one_job_of_a_kind_runs():
    Job.objects.filter(pk=count_sheep.enqueue().pk).update(status=Status.RUNNING)
    assert finished(count_sheep.enqueue()).status == Status.QUEUED


def test_a_silent_job_is_queued_again_in_place_of_its_twin():
    first = count_sheep.enqueue()
    Job.objects.update(status=Status.RUNNING)
    count_sheep.enqueue()
    assert abandon(first).status == Status.QUEUED
    assert Job.objects.count() == 1


def test_a_job_that_was_only_kept_from_beating_goes_on(monkeypatch):
    def beat(seconds):
        Job.objects.update(heartbeat_at=timezone.now())

    monkeypatch.setattr(runner.time, "sleep", beat)
    woken = abandon(count_sheep.enqueue())
    assert (woken.status, woken.crashes) == (Status.RUNNING, 0)


def test_a_run_that_was_given_up_on_writes_nothing_more(monkeypatch):
    monkeypatch.setattr(heartbeat, "IN_DOUBT_AFTER_S", 0)
    assert finished(count_sheep.enqueue(then="oversleep")).status == Status.QUEUED
    assert not Place.objects.exists()


def test_a_process_id_says_nothing_of_another_machine_of_the_same_name():
    with subprocess.Popen(["true"]) as ended:
        count_sheep.enqueue()
    elsewhere = f"{socket.gethostname()}/00000000:{ended.pid}"
    Job.objects.update(status=Status.RUNNING, worker=elsewhere, heartbeat_at=timezone.now())
    runner.release_abandoned()
    assert Job.objects.get().status == Status.RUNNING


def test_a_full_disk_is_a_failure_in_plain_words():
    failed = finished(count_sheep.enqueue(then="fill the disk"))
    assert (failed.status, "disk is full" in failed.failure) == (Status.FAILED, True)


def test_several_dispatchers_send_a_job_once_and_several_workers_run_it_once(monkeypatch):
    sent, runs = [], []
    task = SimpleNamespace(apply_async=lambda ids, **options: sent.extend(ids))
    monkeypatch.setattr(tasks, "run_job", task)
    monkeypatch.setattr(Progress, "error", lambda self, message: runs.append(message))
    ids = [count_sheep.enqueue(sheep=sheep).pk for sheep in range(5)]
    at_once(lambda: tasks.dispatch([Queue.RANKING]))
    assert sent == []
    at_once(lambda: tasks.dispatch([Queue.ANALYSIS]))
    assert sorted(sent) == ids
    at_once(lambda: runner.run_queued(ids[0]))
    assert len(runs) == 1


def test_a_worker_collects_after_a_job_and_not_after_each_repeated_message(monkeypatch, request):
    collections = []
    monkeypatch.setattr(gc, "collect", lambda: collections.append(Job.objects.get().status))
    task_postrun.connect(give_back)
    request.addfinalizer(lambda: task_postrun.disconnect(give_back))
    job_id = count_sheep.enqueue().pk
    for task in [tasks.run_job, tasks.run_job, tasks.run_chunks]:
        task.apply([job_id], throw=True)
    assert collections == [Status.SUCCEEDED]


def test_arguments_may_be_long():
    digits = [hash((number, 0)) for number in range(2000)]
    assert count_sheep.enqueue(ids=digits) == count_sheep.enqueue(ids=digits)


def test_a_job_that_keeps_killing_its_worker_fails_visibly():
    queued = count_sheep.enqueue()
    assert [abandon(queued).status for _ in range(3)] == ["queued", "queued", "crashed"]


def test_a_command_takes_over_from_a_dead_one():
    dead = runner.run_here(count_sheep, Progress())
    with subprocess.Popen(["true"]) as ended:
        tomorrow = timezone.now() + timedelta(days=1)
    Job.objects.update(status=Status.RUNNING, worker=worker_name(ended.pid), heartbeat_at=tomorrow)
    assert runner.run_here(count_sheep, Progress()).status == Status.SUCCEEDED
    assert Job.objects.get(pk=dead.pk).status == Status.CRASHED


def test_old_successes_are_forgotten_and_failures_kept(monkeypatch):
    monkeypatch.setattr(runner, "KEEP_SUCCEEDED", 2)
    jobs = [finished(count_sheep.enqueue(then=then)) for then in ["refuse", "", "", ""]]
    runner.forget_old()
    assert set(Job.objects.all()) == {jobs[0], *jobs[2:]}


def test_the_admin_shows_a_job_and_runs_it_again(admin_client):
    failed = finished(count_sheep.enqueue(then="refuse"))
    page = admin_client.get(f"/admin/jobs/job/{failed.pk}/change/").text
    assert all(text in page for text in ["The gate is shut.", "One got away", "3 sheep"])
    admin_client.post("/admin/jobs/job/", {"action": "run_again", "_selected_action": failed.pk})
    assert Job.objects.get(status=Status.QUEUED).arguments == {"then": "refuse"}
