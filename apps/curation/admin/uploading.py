"""Adding tracks in the admin."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from unfold import widgets

from apps.catalog.storage.base import StorageError
from apps.curation.admin.importing import ImportingAdmin, switch
from apps.curation.sheets import jobs, uploads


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


class UploadMixin(ImportingAdmin):
    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """A track is its audio, so adding one is an upload."""
        if not self.has_import_permission(request):
            raise PermissionDenied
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
        return self.import_page(request, "curation/upload.html", {"form": form, **context})
