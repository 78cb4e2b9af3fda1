"""The only code that talks to Celery."""

from collections.abc import Collection
from datetime import datetime, timedelta

from celery import Task, shared_task
from django.db import close_old_connections, transaction
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

from apps.jobs.chunks import help_with
from apps.jobs.models import Chunk, Job, JobQuerySet, Status
from apps.jobs.runner import run_queued

# A broker can lose a message. A second message does no harm, since only one claim succeeds.
RESEND_AFTER = timedelta(seconds=20)

_DUE_TIMES = Job.objects.filter(status=Status.QUEUED).order_by().values_list("due_at", flat=True)
_WAITING_CHUNK = Chunk.objects.filter(status=Status.QUEUED).order_by().values("pk")[:1]


@shared_task
def run_job(job_id: int) -> bool:
    close_old_connections()
    return run_queued(job_id)


@shared_task
def run_chunks(job_id: int) -> bool:
    close_old_connections()
    return help_with(job_id)


def dispatch(queues: Collection[str]) -> None:
    """Send the workers a message for each job that is due, and for each that could use help."""
    now = timezone.now()
    # This runs in the web process ten times a second, and mostly finds nothing to do.
    if any(due_at <= now for due_at in _DUE_TIMES.all()):
        due = _unsent(now).filter(queue__in=queues).ready(now)
        for job_id, queue in list(due.order_by("due_at").values_list("pk", "queue")):
            _send(run_job, due, job_id, queue)
    if _WAITING_CHUNK.all():
        _call_helpers(_unsent(now).filter(status=Status.RUNNING), queues)


def _unsent(now: datetime) -> JobQuerySet:
    return Job.objects.filter(Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER))


def _call_helpers(running: JobQuerySet, queues: Collection[str]) -> None:
    waiting = Chunk.objects.filter(job=OuterRef("pk"), status=Status.QUEUED)
    calling = running.annotate(chunks_queue=Subquery(waiting.values("queue")[:1]))
    for job_id, queue in list(calling.values_list("pk", "chunks_queue")):
        if queue in queues:
            _send(run_chunks, running, job_id, queue)


def _send(task: Task, unsent: JobQuerySet, job_id: int, queue: str) -> None:
    row = Job.objects.filter(pk=job_id)
    with transaction.atomic():
        if not unsent.filter(pk=job_id).unlocked().first():
            return
        row.update(sent_at=timezone.now())
    try:
        task.apply_async([job_id], queue=queue, retry=False)
    except Exception:
        row.update(sent_at=None)
        raise
