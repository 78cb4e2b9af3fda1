"""Sheets in the admin: upload, preview, and then the same import that the commands run."""

from typing import Any

from django.contrib import messages
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.http import urlencode
from unfold.admin import ModelAdmin

from apps.core.exceptions import ExpectedError
from apps.imports import jobs, previews, uploads
from apps.imports.forms import DoubtsForm, ItemSheetForm, LayoutForm, SheetForm
from apps.imports.importers import IMPORTERS
from apps.jobs.models import Job
from apps.jobs.progress import Progress

Arguments = dict[str, Any]  # Those of the job that imports an uploaded sheet.


class ImportingAdmin(ModelAdmin):
    import_form_class: type[SheetForm] = ItemSheetForm
    import_help = ""
    change_list_template = "imports/change_list.html"

    def get_urls(self) -> list[URLPattern]:
        name, guard = f"{self.opts.app_label}_{self.opts.model_name}", self.admin_site.admin_view
        url = path("import/", guard(self.import_view), name=f"{name}_import")
        return [url, *super().get_urls()]

    def has_import_permission(self, request: HttpRequest) -> bool:
        app, model = self.opts.app_label, self.opts.model_name
        return request.user.has_perms([f"{app}.add_{model}", f"{app}.change_{model}"])

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {**(extra_context or {}), "may_import": self.has_import_permission(request)}
        return super().changelist_view(request, context)

    def import_view(self, request: HttpRequest) -> HttpResponse:
        """Each step after the upload carries the import's arguments, signed for this user."""
        if not self.has_import_permission(request):
            raise PermissionDenied
        signer = self._signer(request)
        try:
            if "confirmed" in request.POST:
                return self._confirm(request, signer.unsign_object(request.POST["confirmed"]))
            if "remapped" in request.POST:
                return self._remap(request, signer.unsign_object(request.POST["remapped"]))
            if "preview" in request.GET:
                return self._await_preview(request, signer.unsign_object(request.GET["preview"]))
            if "upload" in request.GET:
                return self._resume(request, request.GET["upload"])
            return self._upload(request)
        except signing.BadSignature:
            raise PermissionDenied from None
        except ExpectedError as error:
            messages.error(request, str(error))
            return redirect(request.path)

    def _signer(self, request: HttpRequest) -> signing.Signer:
        return signing.Signer(salt=f"import {self.opts.label} by {request.user.pk}")

    def _upload(self, request: HttpRequest) -> HttpResponse:
        form = self.import_form_class(request.POST or None, request.FILES or None)
        if form.is_valid():
            upload = uploads.keep(form.cleaned_data.pop("file"))
            arguments = {"model": self.opts.model_name, "upload": upload, **form.cleaned_data}
            arguments["author_id"] = request.user.pk
            return self._start_preview(request, arguments)
        context = {"form": form, "help": self.import_help}
        return self.import_page(request, "imports/import.html", context)

    def _remap(self, request: HttpRequest, arguments: Arguments) -> HttpResponse:
        if (preview := previews.stored(arguments)) is None:
            return self._start_preview(request, arguments)
        form = LayoutForm(preview, IMPORTERS[arguments["model"]].columns, request.POST)
        if form.is_valid():
            return self._start_preview(request, {**arguments, "layout": form.layout()})
        return self._show_preview(request, arguments, preview, form)

    def _confirm(self, request: HttpRequest, arguments: Arguments) -> HttpResponse:
        if (preview := previews.stored(arguments)) and preview.doubts:
            if not (doubts := DoubtsForm(preview, request.POST)).is_valid():
                return self._show_preview(request, arguments, preview, doubts=doubts)
            arguments = {**arguments, "answers": doubts.cleaned_data}
        return self.watch(request, jobs.import_uploaded_sheet.enqueue(**arguments))

    def _start_preview(self, request: HttpRequest, arguments: Arguments) -> HttpResponse:
        if previews.is_quick(arguments["upload"]):
            previews.store(preview := previews.make(Progress(), **arguments), arguments)
            return self._show_preview(request, arguments, preview)
        jobs.preview_uploaded_sheet.enqueue(**arguments)
        query = urlencode({"preview": self._signer(request).sign_object(arguments)})
        return redirect(f"{request.path}?{query}")

    def _resume(self, request: HttpRequest, upload: str) -> HttpResponse:
        """Come back from a preview's job. Only the curator who sent the file may confirm it."""
        job = Job.objects.filter(
            kind=jobs.preview_uploaded_sheet.name,
            arguments__upload=upload,
            arguments__model=self.opts.model_name,
            arguments__author_id=request.user.pk,
        ).first()
        if job is None:
            raise ExpectedError("This preview is someone else’s. Upload the file yourself.")
        return self._await_preview(request, job.arguments)

    def _await_preview(self, request: HttpRequest, arguments: Arguments) -> HttpResponse:
        # The job is read first: by the time that it has finished, its preview is stored.
        job = Job.objects.filter(
            kind=jobs.preview_uploaded_sheet.name, arguments__upload=arguments["upload"]
        ).first()
        if preview := previews.stored(arguments):
            return self._show_preview(request, arguments, preview)
        if job is None or job.is_finished:
            raise ExpectedError("The preview was stopped before it was ready. Try again.")
        return self.import_page(request, "imports/import_waiting.html", {"job": job})

    def _show_preview(
        self,
        request: HttpRequest,
        arguments: Arguments,
        preview: previews.Preview,
        form: LayoutForm | None = None,
        doubts: DoubtsForm | None = None,
    ) -> HttpResponse:
        token = self._signer(request).sign_object(arguments)
        context = {
            "preview": preview,
            "remapped": token,
            "doubts": doubts or DoubtsForm(preview),
            "form": form or LayoutForm(preview, IMPORTERS[arguments["model"]].columns),
        }
        if not (preview.problems or form):
            context["confirmed"] = token
        return self.import_page(request, "imports/import_preview.html", context)

    def import_page(
        self, request: HttpRequest, template: str, context: dict[str, Any]
    ) -> HttpResponse:
        page = {"opts": self.opts, "title": f"Import {self.opts.verbose_name_plural}"}
        return render(
            request, template, {**self.admin_site.each_context(request), **page, **context}
        )

    def watch(self, request: HttpRequest, job: Job) -> HttpResponse:
        messages.success(request, "The import has started. It goes on if you leave this page.")
        if request.user.has_perm("jobs.view_job"):
            return redirect("admin:jobs_job_change", job.pk)
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
