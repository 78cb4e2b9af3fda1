"""Spreading one stage of a job over every worker that is free.

The job's own process cuts the stage into rows, and works through them until none is left. So it
needs no other worker, and whatever another worker fails to do, it does itself. If it dies, its
chunks are dropped, and the job's next run cuts what is still to do.
"""

import logging
import os
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any, Self

from django.db import Error, connection
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import import_string

from apps.core.batches import batches
from apps.core.exceptions import Cancelled
from apps.jobs.heartbeat import storable
from apps.jobs.kinds import kind_named
from apps.jobs.models import Chunk, Job, Status
from apps.jobs.progress import Progress
from apps.jobs.workers import has_ended, worker_name

logger = logging.getLogger(__name__)

OVERDUE_AFTER = timedelta(seconds=10)  # Only a job with nothing else to do acts on this.
LOOK_EVERY_S = 0.05


class ChunkedWork(ABC):
    """Work on a list of JSON values, any part of which can be done anywhere, and in any order."""

    @classmethod
    def open(cls, **arguments: Any) -> Self:
        """Set the work up in another worker, from the arguments given to `spread`."""
        return cls(**arguments)

    @abstractmethod
    def do(self, items: list[Any], progress: Progress) -> None:
        """Do and store a few seconds' work. Of `progress`, only counts, notes and errors are kept.

        It may be done twice, even at the same time, or after the job has ended.
        """

    def hand_over(self) -> bytes:
        """In another worker, return what `do` has just made for the job and has not stored."""
        return b""

    def take_over(self, result: bytes) -> None:  # noqa: B027
        """In the job, take what another worker has handed over."""


def spread(
    work: ChunkedWork,
    items: Sequence[Any],
    progress: Progress,
    *,
    stage: str,
    size: int,
    **arguments: Any,
) -> None:
    """Have `work` done in chunks of `size` items, as one stage of the job's progress."""
    progress.begin(stage, len(items))
    if progress.job_id is None or len(items) <= size:
        for part in batches(items, size):
            work.do(part, progress)
            progress.advance(len(part))
        return
    job = Job.objects.only("kind").get(pk=progress.job_id)
    shared: dict[str, Any] = {
        "job": job,
        "stage_id": uuid.uuid4(),
        "queue": kind_named(job.kind).queue,
        "work": f"{type(work).__module__}.{type(work).__qualname__}",
        "arguments": arguments,
    }
    chunks = job.chunks.filter(stage_id=shared["stage_id"])
    try:
        for parts in batches(batches(items, size), 100):
            Chunk.objects.bulk_create(Chunk(items=part, **shared) for part in parts)
        _call_for_help(job.pk)
        _work_through(chunks, len(items), work, progress)
    finally:
        with suppress(Error):  # Then they go when the job is released.
            chunks.delete()


def help_with(job_id: int) -> bool:
    """Do a running job's chunks in this worker, until they run out or its queue has a job due.

    Return whether any were waiting.
    """
    waiting = Chunk.objects.filter(job=job_id, status=Status.QUEUED)
    if (first := waiting.first()) is None:
        return False
    waiting, work = waiting.filter(stage_id=first.stage_id), None
    jobs = Job.objects.filter(queue=first.queue)
    try:
        while (chunk := waiting.first()) and not jobs.ready(timezone.now()).exists():
            if work is None:
                work = _open(chunk)
                _call_for_help(job_id)  # Each worker that comes calls the next.
            else:
                _take(chunk, work)
    except Exception:
        logger.exception("This worker cannot help with job %s, which goes on without it.", job_id)
        connection.close_if_unusable_or_obsolete()
        Job.objects.filter(pk=job_id).update(sent_at=timezone.now())  # Not again at once.
    else:
        _call_for_help(job_id)
    return True


def _work_through(
    chunks: QuerySet[Chunk], item_count: int, work: ChunkedWork, progress: Progress
) -> None:
    """Deleting a chunk's row is what counts it, so each is counted once, whoever else has it."""
    while item_count:
        chunk = (
            chunks.filter(status__in=[Status.SUCCEEDED, Status.FAILED]).first()
            or chunks.filter(status=Status.QUEUED).first()
            or _abandoned(chunks)
        )
        if chunk is None:
            if not chunks.exists():  # This run was given up on.
                raise Cancelled
            time.sleep(LOOK_EVERY_S)
            progress.advance(0)
        elif chunks.filter(pk=chunk.pk, status=chunk.status).delete()[0]:
            if chunk.status == Status.SUCCEEDED:
                work.take_over(bytes(chunk.result))
                progress.include(**chunk.report)
            else:
                work.do(chunk.items, progress)
            item_count -= len(chunk.items)
            progress.advance(len(chunk.items))


def _abandoned(chunks: QuerySet[Chunk]) -> Chunk | None:
    running = chunks.filter(status=Status.RUNNING)
    ended = [worker for worker in running.values_list("worker", flat=True) if has_ended(worker)]
    return running.filter(Q(worker__in=ended) | Q(started_at__lt=Now() - OVERDUE_AFTER)).first()


def _call_for_help(job_id: int) -> None:
    """Have the next dispatcher send a message about the job, if it has chunks waiting."""
    Job.objects.filter(pk=job_id, status=Status.RUNNING).update(sent_at=None)


def _open(chunk: Chunk) -> ChunkedWork:
    work_class = import_string(chunk.work)
    if not issubclass(work_class, ChunkedWork):
        raise TypeError(f"{chunk.work} is no ChunkedWork.")
    return work_class.open(**chunk.arguments)


def _take(chunk: Chunk, work: ChunkedWork) -> None:
    row = Chunk.objects.filter(pk=chunk.pk)
    claim = {"status": Status.RUNNING, "worker": worker_name(os.getpid()), "started_at": Now()}
    if not row.filter(status=Status.QUEUED).update(**claim):
        return
    try:
        work.do(chunk.items, progress := Progress())
    except Exception:
        connection.close_if_unusable_or_obsolete()
        row.update(status=Status.FAILED)  # If the fault is not this machine's, the job meets it.
        raise
    report = {
        "counts": progress.counts,
        "notes": [*map(storable, progress.notes)],
        "errors": [*map(storable, progress.errors)],
    }
    row.update(status=Status.SUCCEEDED, report=report, result=work.hand_over())
