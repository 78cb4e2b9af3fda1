"""Declaring work as a job, and asking for it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.jobs.models import Job, Queue, Status


@dataclass(frozen=True)
class JobKind:
    """A function of a `Progress` and JSON keyword arguments that is safe to run twice.

    Only one job of a kind runs at a time, whether a worker or a command runs it.
    """

    function: Callable[..., None]
    title: str
    queue: Queue
    is_preview: bool = False

    @property
    def path(self) -> str:
        return f"{self.function.__module__}.{self.function.__name__}"

    def fields(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return what the row of a run with these arguments holds, whoever runs it."""
        return {
            "kind": self.path,
            "title": self.title,
            "arguments": arguments,
            "is_preview": self.is_preview or arguments.get("dry_run", False),
        }

    @transaction.atomic
    def enqueue(self, *, delay_s: float = 0, **arguments: Any) -> Job:
        """Ask for a run. Requests made while one is waiting share it, at the earliest time asked.

        This only writes a row, so it joins the caller's transaction and needs no broker.
        """
        due_at = timezone.now() + timedelta(seconds=delay_s)
        # The lock keeps the job from starting before the caller's changes can be seen.
        waiting = Job.objects.select_for_update().filter(kind=self.path, status=Status.QUEUED)
        job = waiting.filter(arguments=arguments).first() or Job.objects.create(
            **self.fields(arguments), queue=self.queue, due_at=due_at
        )
        if due_at < job.due_at:
            job.due_at = due_at
            job.save(update_fields=["due_at"])
        return job


def job(
    title: str, queue: Queue, *, is_preview: bool = False
) -> Callable[[Callable[..., None]], JobKind]:
    return lambda function: JobKind(function, title, queue, is_preview)
