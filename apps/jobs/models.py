from datetime import datetime, timedelta
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone


class Queue(models.TextChoices):
    """Each has its own worker, so that a large import never holds up a curator's edit."""

    ANALYSIS = "analysis"
    EDITS = "edits"  # Only ranking the places that somebody has just edited.
    IMPORTS = "imports"
    RANKING = "ranking"


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CRASHED = "crashed"
    CANCELLED = "cancelled"


class JobQuerySet(models.QuerySet["Job"]):
    def ready(self, now: datetime) -> Self:
        """Return the jobs that a worker could start."""
        running = Job.objects.filter(status=Status.RUNNING).values("kind")
        return self.filter(status=Status.QUEUED, due_at__lte=now).exclude(kind__in=running)

    def unlocked(self) -> Self:
        """Lock the rows, but pass over any that another transaction holds, as an import may."""
        return self.select_for_update(skip_locked=True)


class Job(models.Model):
    """One run of a `JobKind`. This row is the truth: a Celery message carries only its id."""

    kind = models.CharField(max_length=200)
    title = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict, blank=True)
    queue = models.CharField(
        max_length=20, choices=Queue, blank=True, help_text="Empty when a command ran the job."
    )
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED, db_index=True)
    is_preview = models.BooleanField(default=False, help_text="It only says what it would do.")

    stage = models.CharField(max_length=200, blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True, blank=True)
    counts = models.JSONField(default=dict, blank=True)
    notes = models.JSONField(default=list, blank=True)
    errors = models.JSONField(default=list, blank=True)
    links = models.JSONField(default=list, blank=True)
    failure = models.TextField(blank=True)

    worker = models.CharField(max_length=300, blank=True)
    is_cancelled = models.BooleanField(default=False, help_text="It stops at its next step.")
    crashes = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField("created", default=timezone.now)
    due_at = models.DateTimeField("due", default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField("started", null=True, blank=True)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField("finished", null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind"], condition=Q(status=Status.RUNNING), name="one_job_of_a_kind_runs"
            ),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_finished(self) -> bool:
        return self.status not in {Status.QUEUED, Status.RUNNING}

    @property
    def summary(self) -> str:
        mood = "would be " if self.is_preview else ""
        return ", ".join(f"{number:,} {mood}{outcome}" for outcome, number in self.counts.items())

    @property
    def duration(self) -> timedelta | None:
        return self.finished_at - self.started_at if self.finished_at and self.started_at else None


class Chunk(models.Model):
    """A part of a running job that any worker on its queue may do. See apps/jobs/chunks.py."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks", db_index=False)
    stage_id = models.UUIDField(help_text="Shared by the chunks that were cut together.")
    queue = models.CharField(max_length=20, choices=Queue)
    work = models.CharField(max_length=200, help_text="The import path of a ChunkedWork.")
    arguments = models.JSONField(default=dict)
    items = models.JSONField()

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    worker = models.CharField(max_length=300, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    report = models.JSONField(default=dict, blank=True)
    result = models.BinaryField(default=bytes)

    class Meta:
        indexes = [models.Index(fields=["job", "status", "id"], name="next_chunk_of_a_job")]
        default_permissions = []

    def __str__(self) -> str:
        return f"Chunk {self.pk} of job {self.job_id}"
