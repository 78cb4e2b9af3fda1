"""Sheets in the admin: upload, preview, and then the same import that the commands run."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from unfold import widgets
from unfold.admin import ModelAdmin

from apps.catalog import sheets
from apps.curation.sheets import jobs, uploads
from apps.jobs.errors import ExpectedError
from apps.jobs.models import Job
from apps.jobs.progress import Progress

PREVIEW_ROWS = 100


def switch(label: str, help_text: str = "") -> forms.BooleanField:
    widget = widgets.UnfoldBooleanSwitchWidget
    return forms.BooleanField(label=label, help_text=help_text, required=False, widget=widget)


class SheetForm(forms.Form):
    """Every field but the file is an option of the importer."""

    file = forms.FileField(label="CSV file", widget=widgets.UnfoldAdminFileFieldWidget)


class ItemSheetForm(SheetForm):
    overwrite = switch("Overwrite edits", "Also replace what a curator has edited here since.")


class ImportingAdmin(ModelAdmin):
    import_form_class: type[SheetForm] = ItemSheetForm
    import_help = ""
    change_list_template = "curation/change_list.html"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.import_view)
        name = f"{self.opts.app_label}_{self.opts.model_name}_import"
        return [path("import/", view, name=name), *super().get_urls()]

    def has_import_permission(self, request: HttpRequest) -> bool:
        app, model = self.opts.app_label, self.opts.model_name
        return request.user.has_perms([f"{app}.add_{model}", f"{app}.change_{model}"])

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {**(extra_context or {}), "may_import": self.has_import_permission(request)}
        return super().changelist_view(request, context)

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_import_permission(request):
            raise PermissionDenied
        signer = signing.Signer(salt=f"import {self.opts.label} by {request.user.pk}")
        if "confirmed" in request.POST:
            try:
                arguments = signer.unsign_object(request.POST["confirmed"])
            except signing.BadSignature:
                raise PermissionDenied from None
            return self.watch(request, jobs.import_uploaded_sheet.enqueue(**arguments))

        form = self.import_form_class(request.POST or None, request.FILES or None)
        context: dict[str, Any] = {"help": self.import_help, "button": "Preview"}
        if form.is_valid():
            file, model = form.cleaned_data["file"], self.opts.model_name
            options = {name: value for name, value in form.cleaned_data.items() if name != "file"}
            progress, data = Progress(), file.read(sheets.MAX_BYTES + 1)
            try:
                changes = jobs.SHEET_IMPORTERS[model](
                    file.name, data, progress, dry_run=True, **options
                )
            except ExpectedError as error:
                form.add_error(None, str(error).splitlines())
            else:
                arguments = {"model": model, "upload": uploads.keep([file]), **options}
                context |= {
                    "confirmed": signer.sign_object(arguments),
                    "counts": dict(progress.counts),
                    "notes": progress.notes,
                    "changes": [c for c in changes or () if c.changed or c.kept or c.is_new][
                        :PREVIEW_ROWS
                    ],
                }
        return self.import_page(request, f"Import {self.opts.verbose_name_plural}", form, context)

    def import_page(
        self, request: HttpRequest, title: str, form: forms.Form, context: dict[str, Any]
    ) -> HttpResponse:
        page = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return render(request, "curation/import.html", {**page, "form": form, **context})

    def watch(self, request: HttpRequest, job: Job) -> HttpResponse:
        messages.success(request, "The import has started. It goes on if you leave this page.")
        if request.user.has_perm("jobs.view_job"):
            return redirect("admin:jobs_job_change", job.pk)
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
