"""Adding tracks in the admin."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from apps.core.exceptions import ExpectedError
from apps.core.storage.base import StorageError
from apps.imports import jobs, uploads
from apps.imports.admin.sheets import ImportingAdmin
from apps.imports.forms import MendForm, UploadForm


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
