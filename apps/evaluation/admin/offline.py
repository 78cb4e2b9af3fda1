from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from unfold.admin import ModelAdmin

from apps.core.read_only import ReadOnly
from apps.evaluation.jobs import compare_methods
from apps.evaluation.models import OfflineReport
from apps.evaluation.reports.offline import sections
from apps.jobs.models import Job
from apps.recommendations.results import DEFAULT_LIMIT


@admin.register(OfflineReport)
class OfflineReportAdmin(ReadOnly, ModelAdmin):
    """Only the latest report matters, so it stands where the list would."""

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.report_view)
        return [path("", view, name="evaluation_offlinereport_changelist")]

    def report_view(self, request: HttpRequest) -> HttpResponse:
        may_run, runs = (
            request.user.has_perm("evaluation.add_offlinereport"),
            request.method == "POST",
        )
        if not self.has_view_permission(request) or (runs and not may_run):
            raise PermissionDenied
        if runs:
            compare_methods.enqueue(list_length=DEFAULT_LIMIT)
            return redirect(request.path)
        latest = OfflineReport.objects.first()
        context = {
            **self.admin_site.each_context(request),
            "title": "Offline report",
            "opts": self.opts,
            "latest": latest,
            "sections": sections(latest) if latest else [],
            "job": Job.objects.filter(kind=compare_methods.name).first(),
            "may_run": may_run,
        }
        return render(request, "evaluation/admin/offline.html", context)
