"""Exporting what a list shows: at once if it is short, and else through a job."""

import uuid
from typing import Any

from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.files import File
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils import timezone
from import_export.admin import ExportMixin
from unfold.admin import ModelAdmin

from apps.core.sendfile import sendfile
from apps.core.storage import media
from apps.imports import uploads
from apps.imports.exports import FORMATS
from apps.imports.jobs import export_sheet
from apps.jobs.models import Job

EXPORTED_AT_ONCE = 3000


class ExportingAdmin(ExportMixin, ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_xlsx"
        view = self.admin_site.admin_view(self.export_action)
        return [path("export/xlsx/", view, {"suffix": "xlsx"}, name=name), *super().get_urls()]

    def export_action(self, request: HttpRequest, suffix: str = "csv") -> HttpResponse:
        """Export what the list shows, with its search and its filters."""
        if not self.has_export_permission(request):
            raise PermissionDenied
        name = f"{self.opts.verbose_name_plural}-{timezone.localdate()}.{suffix}"
        if "export" in request.GET:
            return self._collect(request, suffix, name)
        try:
            items: QuerySet[Any] = self.get_export_queryset(request)
        except IncorrectLookupParameters as error:
            raise BadRequest from error
        if (count := items.count()) <= EXPORTED_AT_ONCE:
            sheet = self.resource_classes[0]().sheet(suffix, items)
            return _attached(HttpResponse(sheet, FORMATS[suffix]), name)
        if request.method != "POST":
            return self._export_page(request, count=count, suffix=suffix)
        export_sheet.enqueue(
            model=self.opts.model_name,
            item_ids=list(items.values_list("pk", flat=True)),
            suffix=suffix,
            upload=(upload := uuid.uuid4().hex),
            author_id=request.user.pk,
        )
        return redirect(f"{request.path}?export={upload}")

    def _collect(self, request: HttpRequest, suffix: str, name: str) -> HttpResponse:
        """Show the job's progress, and then send its file. It is only for whoever asked."""
        job = get_object_or_404(
            Job.objects.defer("arguments"),
            kind=export_sheet.name,
            arguments__upload=(upload := request.GET["export"]),
            arguments__model=self.opts.model_name,
            arguments__author_id=request.user.pk,
        )
        is_ready = media.exists(stored := uploads.export_name(upload, suffix))
        if is_ready and "download" in request.GET:
            return _attached(sendfile(File(None, stored), FORMATS[suffix]), name)
        days = uploads.KEPT_FOR.days
        return self._export_page(request, job=job, is_ready=is_ready, name=name, days=days)

    def _export_page(self, request: HttpRequest, **context: Any) -> HttpResponse:
        context |= {"opts": self.opts, "title": f"Export {self.opts.verbose_name_plural}"}
        context |= self.admin_site.each_context(request)
        return render(request, "imports/export.html", context)


def _attached(response: HttpResponse, name: str) -> HttpResponse:
    response["Content-Disposition"] = f'attachment; filename="{name}"'
    return response
