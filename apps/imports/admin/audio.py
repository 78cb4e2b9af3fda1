"""Adding tracks in the admin."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold import widgets

from apps.core.exceptions import ExpectedError
from apps.core.forms import switch
from apps.core.storage.base import StorageError
from apps.imports import jobs, uploads
from apps.imports.admin.sheets import ImportingAdmin
from apps.imports.audio_batches import Fault


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput(attrs={"class": "pm-files"})

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class UploadForm(forms.Form):
    # Nothing is refused here: the job reports each file by name, and imports the others.
    audio = ManyFilesField(label="Audio files", allow_empty_file=True)
    licence = forms.CharField(
        required=False,
        max_length=300,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Public domain, CC0, CC BY and CC BY-SA clear a track by themselves.",
    )
    cleared = switch("Cleared", "We have the right to play these recordings to the public.")


class MendForm(forms.Form):
    def __init__(self, faults: list[Fault], *args: Any) -> None:
        super().__init__(*args)
        self.faults = faults
        for fault in faults:
            self.fields[f"sheet_{fault.number}"] = forms.FileField(
                label="The mended sheet", required=False, widget=widgets.UnfoldAdminFileFieldWidget
            )
            self.fields[f"without_{fault.number}"] = switch(
                "Go on without this sheet", "Nothing that it says takes effect, rights included."
            )

    def sheets(self) -> list[tuple[Fault, forms.BoundField, forms.BoundField]]:
        return [(f, self[f"sheet_{f.number}"], self[f"without_{f.number}"]) for f in self.faults]

    def clean(self) -> None:
        for _, file, without in self.sheets():
            if not file.errors and bool(file.data) == without.data:
                self.add_error(file.name, "Either choose the mended sheet, or go on without it.")

    def save(self, upload: str) -> dict[str, str]:
        """Store the sheets, and return what takes the place of each faulty one."""
        return {
            str(fault.number): uploads.keep_mended(upload, file.data) if file.data else ""
            for fault, file, _ in self.sheets()
        }


class UploadMixin(ImportingAdmin):
    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """A track is its audio, so adding one is an upload."""
        if not self.has_import_permission(request):
            raise PermissionDenied
        if "mend" in request.GET:
            try:
                return self._mend(request, request.GET["mend"])
            except ExpectedError as error:
                messages.error(request, str(error))
                return redirect(request.path)
        form = UploadForm(request.POST or None, request.FILES or None)
        if form.is_valid():
            try:
                upload = uploads.keep(form.cleaned_data.pop("audio"))
            except StorageError as error:
                form.add_error("audio", f"{error} Nothing was imported.")
            else:
                job = jobs.import_uploaded_audio.enqueue(
                    upload=upload, author_id=request.user.pk, **form.cleaned_data
                )
                return self.watch(request, job)
        context = {"title": "Add tracks", "max_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES}
        return self.import_page(request, "imports/upload.html", {"form": form, **context})

    def _mend(self, request: HttpRequest, upload: str) -> HttpResponse:
        state = uploads.unfinished(upload)
        sent = (request.POST, request.FILES) if request.method == "POST" else ()
        form = MendForm(state.faults, *sent)
        if form.is_valid():
            options = {**state.options, "author_id": request.user.pk}
            mended = state.mended | form.save(upload)
            job = jobs.import_uploaded_audio.enqueue(upload=upload, mended=mended, **options)
            return self.watch(request, job)
        context = {"title": "Mend an upload’s sheets", "form": form}
        return self.import_page(request, "imports/upload_mend.html", context)
