"""The only code that talks to Celery."""

from collections.abc import Collection
from datetime import timedelta

from celery import shared_task
from django.db import close_old_connections
from django.db.models import Q
from django.utils import timezone

from apps.jobs.models import Job, Status
from apps.jobs.runner import run_queued

# A broker can lose a message. A second message does no harm, since only one claim succeeds.
RESEND_AFTER = timedelta(seconds=20)


@shared_task
def run_job(job_id: int) -> None:
    close_old_connections()
    run_queued(job_id)


def dispatch(queues: Collection[str]) -> None:
    """Send the workers a message for each job that is due."""
    now = timezone.now()
    due = (
        Job.objects.filter(status=Status.QUEUED, queue__in=queues, due_at__lte=now)
        .filter(Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER))
        .exclude(kind__in=Job.objects.filter(status=Status.RUNNING).values("kind"))
    )
    for job_id, queue in list(due.order_by("due_at").values_list("pk", "queue")):
        if due.filter(pk=job_id).update(sent_at=now):  # Or another dispatcher has sent it.
            try:
                run_job.apply_async([job_id], queue=queue, retry=False)
            except Exception:
                Job.objects.filter(pk=job_id).update(sent_at=None)
                raise
