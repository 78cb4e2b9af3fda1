from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html_join
from unfold.admin import ModelAdmin
from unfold.decorators import display

from apps.core.read_only import ReadOnly
from apps.jobs import runner
from apps.jobs.kinds import kind_named
from apps.jobs.models import Job, Status

PREVIEWED, WITH_ERRORS = "Preview only", "Finished with errors"
STATUS_COLOURS = {
    PREVIEWED: "info",
    WITH_ERRORS: "warning",
    Status.RUNNING.label: "info",
    Status.SUCCEEDED.label: "success",
    Status.FAILED.label: "warning",
    Status.CRASHED.label: "danger",
}
# Arguments that only name rows and stored files, which mean nothing to a reader.
INTERNAL = ("_id", "_ids", "batch", "stored", "upload")


@admin.register(Job)
class JobAdmin(ReadOnly, ModelAdmin):
    list_display = ["title", "state", "progress", "problems", "created_at", "took"]
    list_filter = ["status", "queue"]
    fields = readonly_fields = ["state", "progress", "report", "options", "created_at", "took"]
    actions = ["run_again", "cancel"]
    change_form_outer_after_template = "jobs/buttons.html"
    change_form_after_template = list_after_template = "jobs/refresh.html"

    def has_run_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("jobs.add_job")

    @display(description="Status", ordering="status", label=STATUS_COLOURS)
    def state(self, job: Job) -> str:
        if job.status == Status.SUCCEEDED and (job.is_preview or job.errors):
            return PREVIEWED if job.is_preview else WITH_ERRORS
        return job.get_status_display()

    @display
    def progress(self, job: Job) -> str:
        return render_to_string("jobs/progress.html", {"job": job})

    @display
    def problems(self, job: Job) -> int | str:
        return len(job.errors) + bool(job.failure) or ""

    @display
    def took(self, job: Job) -> str:
        return f"{job.duration.total_seconds():,.1f} s" if job.duration else ""

    @display
    def report(self, job: Job) -> str:
        failure = job.failure.splitlines()
        has_traceback = job.status == Status.CRASHED and len(failure) > 1
        context = {
            "links": list(_links(job)),
            "errors": job.errors if has_traceback else [*failure, *job.errors],
            "traceback": job.failure if has_traceback else "",
            "notes": job.notes,
        }
        return render_to_string("jobs/report.html", context)

    @display
    def options(self, job: Job) -> str:
        return format_html_join("", "<p>{}: {}</p>", _options(job.arguments)) or "None"

    @admin.action(description="Run again", permissions=["run"])
    def run_again(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        # A command's job reads files that only the operator may name, so it is not repeated here.
        queued = {
            kind_named(job.kind).enqueue(**job.arguments).pk for job in jobs.exclude(queue="")
        }
        self.message_user(
            request, f"{len(queued)} queued. A command's job is rerun by its command."
        )

    @admin.action(description="Cancel", permissions=["run"])
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, f"{runner.cancel(jobs)} cancelled.")


def _links(job: Job) -> Iterator[tuple[str, str]]:
    for link in job.links:
        with suppress(NoReverseMatch):  # A job outlives the release that ran it.
            yield link["label"], reverse(link["view"], args=link["args"], query=link["query"])


def _options(arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield what was asked for, in words. Settings that are off or empty are left out."""
    for name, value in arguments.items():
        if name == "values":
            yield from _options(value)
        elif value and not (name.endswith(INTERNAL) or isinstance(value, dict)):
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            yield name.replace("_", " ").capitalize(), "yes" if value is True else text
