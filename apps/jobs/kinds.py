"""Declaring work as a job, and asking for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from functools import cache
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from apps.core.exceptions import ExpectedError
from apps.jobs.models import Job, Queue, Status

_declared: dict[str, "JobKind"] = {}


class Stores(Enum):
    """What a run puts in storage before its rows, and so what to clear up if it is killed."""

    NOTHING = auto()
    FILES = auto()
    AUDIO = auto()  # It may also take up audio that is stored already, and has no track.


@dataclass(frozen=True)
class JobKind:
    """A function of a `Progress` and JSON keyword arguments that is safe to run twice.

    Only one job of a kind runs at a time, whether a worker or a command runs it.
    """

    function: Callable[..., None]
    name: str  # Stored in `Job.kind`, so a change of it needs a migration.
    title: str
    queue: Queue
    is_preview: bool = False
    stores: Stores = Stores.NOTHING

    def fields(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return what the row of a run with these arguments holds, whoever runs it."""
        return {
            "kind": self.name,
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
        # While another caller holds it, a second run is better than waiting for that caller.
        waiting = Job.objects.filter(kind=self.name, status=Status.QUEUED).unlocked()
        if not (job := waiting.filter(arguments=arguments).first()):
            return Job.objects.create(**self.fields(arguments), queue=self.queue, due_at=due_at)
        if due_at < job.due_at or job.sent_at:  # A worker may have met the lock, and moved on.
            job.due_at, job.sent_at = min(due_at, job.due_at), None
            job.save(update_fields=["due_at", "sent_at"])
        return job


def job(
    name: str, title: str, queue: Queue, **traits: Any
) -> Callable[[Callable[..., None]], JobKind]:
    """Declare a job. Workers find it through its app's `jobs` module."""

    def declare(function: Callable[..., None]) -> JobKind:
        if name in _declared:
            raise ImproperlyConfigured(f"Two jobs are named {name}.")
        _declared[name] = JobKind(function, name, title, queue, **traits)
        return _declared[name]

    return declare


@cache
def all_kinds() -> Mapping[str, JobKind]:
    autodiscover_modules("jobs")
    return _declared


def kind_named(name: str) -> JobKind:
    if kind := _declared.get(name) or all_kinds().get(name):
        return kind
    raise ExpectedError(f"This version of placemusic has no job named {name}.")


def names_of_kinds_storing(*stores: Stores) -> set[str]:
    return {name for name, kind in all_kinds().items() if kind.stores in stores}
