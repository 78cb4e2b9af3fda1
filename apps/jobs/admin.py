from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.module_loading import import_string
from unfold.admin import ModelAdmin
from unfold.decorators import display

from apps.jobs import running
from apps.jobs.models import Job, Status
from apps.jobs.read_only import ReadOnly

STATUS_COLOURS = {
    Status.RUNNING.label: "info",
    Status.SUCCEEDED.label: "success",
    Status.FAILED.label: "warning",
    Status.CRASHED.label: "danger",
}


@admin.register(Job)
class JobAdmin(ReadOnly, ModelAdmin):
    list_display = ["title", "state", "progress", "problems", "created_at", "took"]
    list_filter = ["status", "queue"]
    fields = readonly_fields = ["state", "progress", "report", "created_at", "took", "arguments"]
    actions = ["run_again", "cancel"]
    change_form_outer_after_template = "jobs/buttons.html"
    change_form_after_template = list_after_template = "jobs/refresh.html"

    def has_run_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("jobs.add_job")

    @display(description="Status", ordering="status", label=STATUS_COLOURS)
    def state(self, job: Job) -> str:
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
        lines = filter(None, [job.failure, *job.errors, *job.notes])
        items = format_html_join("", "<li>{}</li>", ([line] for line in lines))
        return format_html('<ul class="pm-report">{}</ul>', items or "Nothing to report.")

    @admin.action(description="Run again", permissions=["run"])
    def run_again(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        # A command's job reads files that only the operator may name, so it is not repeated here.
        queued = {
            import_string(job.kind).enqueue(**job.arguments).pk for job in jobs.exclude(queue="")
        }
        self.message_user(
            request, f"{len(queued)} queued. A command's job is rerun by its command."
        )

    @admin.action(description="Cancel", permissions=["run"])
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, f"{running.cancel(jobs)} cancelled.")
