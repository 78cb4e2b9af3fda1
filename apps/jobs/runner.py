"""A job's life: claimed, kept alive by a heartbeat, finished, or released when its worker dies."""

import logging
import os
import time
import traceback
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from apps.core.exceptions import Cancelled, ExpectedError
from apps.core.outages import DISK_IS_FULL, database_is_lost, disk_is_full, is_contention
from apps.jobs.heartbeat import HEARTBEAT_S, heartbeat, report, storable
from apps.jobs.kinds import JobKind, kind_named
from apps.jobs.models import Job, Status
from apps.jobs.progress import Progress
from apps.jobs.signals import job_interrupted
from apps.jobs.workers import has_ended, worker_name

logger = logging.getLogger(__name__)

SILENT_AFTER = timedelta(seconds=45)
LAST_CHANCE_S = 4 * HEARTBEAT_S
MAX_CRASHES = 3
KEEP_SUCCEEDED = 500


def run_queued(job_id: int) -> bool:
    """Run a job in a worker, unless another has already taken it. Return whether it ran."""
    waiting = Job.objects.filter(pk=job_id, status=Status.QUEUED)
    try:
        with transaction.atomic():
            if not waiting.unlocked().exists():  # Whoever holds it has it sent again.
                return False
            waiting.update(**_claim())
    except IntegrityError:  # Another of its kind is running; it is sent again afterwards.
        waiting.update(sent_at=None)
        return False
    try:
        _execute(Job.objects.get(pk=job_id), Progress())
    except (ExpectedError, Cancelled):
        pass
    except Exception:
        logger.exception("Job %s crashed.", job_id)
    return True


def run_here(kind: JobKind, progress: Progress, **arguments: Any) -> Job:
    """Run a job in this process, once no other of its kind is running. Raises what it raises."""
    waiting = "Waiting for the same job to finish elsewhere"
    while True:
        with suppress(IntegrityError), transaction.atomic():
            job = Job.objects.create(**kind.fields(arguments), **_claim())
            break
        if progress.stage != waiting:
            progress.begin(waiting)
        time.sleep(HEARTBEAT_S)
        release_abandoned()
    _execute(job, progress)
    job.refresh_from_db()
    return job


@transaction.atomic
def cancel(jobs: QuerySet[Job]) -> int:
    """Drop the waiting jobs, have the running ones stop at their next step, and count them."""
    waiting = jobs.filter(status=Status.QUEUED)
    dropped = waiting.update(status=Status.CANCELLED, finished_at=timezone.now())
    return dropped + jobs.filter(status=Status.RUNNING).update(is_cancelled=True)


def release(jobs: QuerySet[Job], *, crashed: bool) -> None:
    """Queue the running jobs again whose process is gone, unless they keep ending it."""
    for job_id in list(jobs.filter(status=Status.RUNNING).values_list("pk", flat=True)):
        with transaction.atomic():
            job = jobs.select_for_update().filter(pk=job_id, status=Status.RUNNING).first()
            if job is None:
                continue
            job.crashes += crashed
            if job.is_cancelled:
                job.status, job.finished_at = Status.CANCELLED, timezone.now()
            elif job.queue and job.crashes < MAX_CRASHES:
                twins = Job.objects.filter(kind=job.kind, arguments=job.arguments)
                for twin in twins.filter(status=Status.QUEUED).unlocked():
                    twin.delete()
                job.status, job.sent_at = Status.QUEUED, None
            else:
                job.status, job.finished_at = Status.CRASHED, timezone.now()
                job.failure = "The process that ran this job ended before the job did."
            job.save()
            job.chunks.all().delete()
            job_interrupted.send(sender=None, job=job)


def release_abandoned() -> None:
    """Release the jobs whose heartbeat has stopped, or whose process on this machine has ended."""
    workers = Job.objects.filter(status=Status.RUNNING).values_list("worker", flat=True)
    ended = Q(worker__in=[worker for worker in workers if has_ended(worker)])
    silent = Q(heartbeat_at__lt=Now() - SILENT_AFTER)  # One clock for all machines.
    if Job.objects.filter(silent, ~ended, status=Status.RUNNING).exists():
        _wait_for_late_heartbeats()
    release(Job.objects.filter(ended | silent), crashed=True)


def forget_old() -> None:
    succeeded = Job.objects.filter(status=Status.SUCCEEDED)
    for newest_forgotten in succeeded[KEEP_SUCCEEDED : KEEP_SUCCEEDED + 1]:
        succeeded.filter(pk__lte=newest_forgotten.pk).delete()


def _wait_for_late_heartbeats() -> None:
    """A long write silences living jobs too, and so does a laptop's sleep."""
    with transaction.atomic():  # On SQLite it begins only once that write has ended.
        pass
    time.sleep(LAST_CHANCE_S)


def _claim() -> dict[str, Any]:
    return {
        "status": Status.RUNNING,
        "worker": worker_name(os.getpid()),
        "started_at": timezone.now(),
        "heartbeat_at": Now(),
    }


def _execute(job: Job, progress: Progress) -> None:
    # Once a job is released this matches nothing, so a run that was given up on cannot report.
    ours = Job.objects.filter(pk=job.pk, status=Status.RUNNING, started_at=job.started_at)
    status, failure = Status.SUCCEEDED, ""
    progress.job_id = job.pk
    try:
        with heartbeat(ours, progress):
            kind_named(job.kind).function(progress, **job.arguments)
    except (ExpectedError, KeyboardInterrupt) as error:
        status, failure = Status.FAILED, str(error) or "Interrupted."
        raise
    except Cancelled:
        status = Status.CANCELLED
        raise
    except BaseException as error:
        status, failure = Status.CRASHED, traceback.format_exc()
        connection.close_if_unusable_or_obsolete()
        if disk_is_full(error):
            status, failure = Status.FAILED, DISK_IS_FULL
        elif job.queue and (database_is_lost(error) or is_contention(error)):
            # No fault of the job's, so it runs again.
            release(ours, crashed=True)
        raise
    finally:
        progress.job_id = None
        connection.close_if_unusable_or_obsolete()
        ours.update(
            status=status,
            failure=storable(failure),
            finished_at=timezone.now(),
            **report(progress),
        )
