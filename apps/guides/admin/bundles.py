from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import filesizeformat
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from unfold.admin import ModelAdmin

from apps.core.exceptions import ExpectedError
from apps.guides.bundles import delivery
from apps.guides.bundles.subjects import bundle_for
from apps.guides.jobs import update_bundles
from apps.guides.models import Bundle


class BundleForm(forms.ModelForm):
    def clean(self) -> None:
        super().clean()
        if self.errors or self.instance.pk:
            return
        sent = self.cleaned_data
        try:
            bundle = bundle_for(sent["walk"], sent["city"], sent["country"])
        except ExpectedError as error:
            self.add_error("walk" if sent["walk"] else "city", str(error))
            return
        if bundle.pk:
            self.add_error(bundle.kind, f"{bundle} has a bundle already.")
        else:
            sent |= {"city": bundle.city, "country": bundle.country}


@admin.register(Bundle)
class BundleAdmin(ModelAdmin):
    lock_name = Bundle.LOCK
    form = BundleForm
    list_display = ["name", "kind", "state", "size", "expires_on", "asked_on"]
    list_select_related = ["walk"]
    list_per_page = 25
    search_fields = ["city", "walk__name"]
    autocomplete_fields = ["walk"]
    actions = ["update_now"]
    list_after_template = change_form_after_template = "jobs/refresh.html"

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            return ["walk", ("city", "country"), "tracks_per_place"]
        subject = ["walk"] if obj.walk else [("city", "country"), "tracks_per_place"]
        return [*subject, "state", ("version", "size"), ("built_at", "expires_on"), "sha256"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        built = ["state", "version", "size", "built_at", "expires_on", "sha256"]
        return ["walk", "city", "country", *built] if obj else []

    def save_model(self, request: HttpRequest, obj: Bundle, form: Any, change: bool) -> None:
        obj.asked_on = None  # If an app made it, it is a curator's from now on.
        own = [*form.changed_data, "asked_on"]  # The rest is the job's.
        obj.save(update_fields=own if change else None)
        update_bundles.enqueue()

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.download_view)
        download = path("<int:bundle_id>/download/", view, name="guides_bundle_download")
        return [download, *super().get_urls()]

    def download_view(self, request: HttpRequest, bundle_id: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            return delivery.send(get_object_or_404(Bundle, pk=bundle_id))
        except delivery.NotReadyError as error:
            messages.warning(request, str(error))
            return redirect("admin:guides_bundle_change", bundle_id)

    @admin.display(description="Status")
    def state(self, bundle: Bundle) -> str:
        context = {"bundle": bundle, "availability": delivery.inspect(bundle)}
        return render_to_string("guides/availability.html", context)

    @admin.display(ordering="size_bytes")
    def size(self, bundle: Bundle) -> str:
        return filesizeformat(bundle.size_bytes) if bundle.file else ""

    @admin.action(description="Bring up to date now", permissions=["change"])
    def update_now(self, request: HttpRequest, bundles: QuerySet[Bundle]) -> None:
        update_bundles.enqueue()
        self.message_user(request, "A job checks the bundles, and rebuilds those that differ.")
