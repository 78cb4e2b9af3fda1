import uuid
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from unfold.admin import ModelAdmin
from unfold.widgets import (
    UnfoldAdminFileFieldWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanWidget,
)

from apps.core.storage import GRAPH_UPLOADS, media
from apps.core.storage.base import StorageError
from apps.jobs.models import Job, Status
from apps.knowledge import jobs
from apps.knowledge.models import Source
from apps.knowledge.sources import retire_source


class UploadForm(forms.Form):
    file = forms.FileField(
        max_length=150,
        widget=UnfoldAdminFileFieldWidget,
        help_text="N-Triples, Turtle, RDF/XML or JSON-LD, plain or compressed (.gz, .bz2, .xz), "
        "in DBpedia's or Wikidata's vocabulary.",
    )
    name = forms.CharField(
        max_length=200,
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text="Shown beside each of its facts. Leave it empty to use the file's name.",
    )
    replace = forms.BooleanField(
        label="Replace the source of this name", required=False, widget=UnfoldBooleanWidget
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            data["name"] = data["name"] or data["file"].name
            if not data["replace"] and _is_taken(data["name"]):
                self.add_error(
                    "name", "There is a source of this name. Replace it, or rename this."
                )
        return data


def _is_taken(name: str) -> bool:
    """By a source, or by an upload that is still to become one."""
    uploads = Job.objects.filter(kind=jobs.import_upload.name, arguments__name=name)
    return (
        uploads.filter(status__in=[Status.QUEUED, Status.RUNNING]).exists()
        or Source.objects.live().filter(name=name).exists()
    )


@admin.register(Source)
class SourceAdmin(ModelAdmin):
    list_display = ["name", "triple_count", "fact_count", "written_at"]
    fields = readonly_fields = ["name", "origin", "triple_count", "fact_count", "written_at"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Source]:
        return Source.objects.live()

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
        if not self.has_delete_permission(request):
            form.fields["replace"].disabled = True
        if form.is_valid():
            upload, name = form.cleaned_data["file"], form.cleaned_data["name"]
            try:
                media.put(stored := f"{GRAPH_UPLOADS}/{uuid.uuid4().hex}-{upload.name}", upload)
            except StorageError as error:
                self.message_user(request, f"{error} Nothing was imported.", messages.ERROR)
                return redirect(request.path)
            job = jobs.import_upload.enqueue(stored=stored, name=name, file_name=upload.name)
            self.message_user(request, f"{name} is being imported.")
            if request.user.has_perm("jobs.view_job"):
                return redirect("admin:jobs_job_change", job.pk)
            return redirect("admin:knowledge_source_changelist")
        context = {"title": "Import a graph", "opts": self.opts, "form": form}
        return render(
            request, "knowledge/upload.html", self.admin_site.each_context(request) | context
        )

    def delete_model(self, request: HttpRequest, obj: Source) -> None:
        retire_source(obj.name)
        jobs.sweep.enqueue()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Source]) -> None:
        for source in queryset:
            self.delete_model(request, source)
