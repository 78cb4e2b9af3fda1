from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.validators import FileExtensionValidator
from django.http import HttpRequest, HttpResponse
from unfold import widgets

from apps.catalog.audio.folders import SUFFIXES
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
    audio = ManyFilesField(
        label="Audio files",
        allow_empty_file=True,  # The job reports it by name, and imports the others.
        validators=[FileExtensionValidator(sorted(suffix[1:] for suffix in SUFFIXES))],
    )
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
            upload = uploads.keep(form.cleaned_data.pop("audio"))
            job = jobs.import_uploaded_audio.enqueue(upload=upload, **form.cleaned_data)
            return self.watch(request, job)
        help_text = "Up to 500 files at a time. Titles, musicians and genres are read from them."
        return self.import_page(
            request, "Add tracks", form, {"help": help_text, "button": "Upload"}
        )
