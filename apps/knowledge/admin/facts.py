from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from apps.catalog.models import Musician, Place, Track
from apps.core.admin import ModelAdmin
from apps.knowledge.models import AddedFact, Era, RejectedFact, RejectedTie


@admin.register(AddedFact)
class AddedFactAdmin(ModelAdmin):
    list_display = ["musician", "relation", "place", "city", "public_note", "note"]
    list_filter = ["relation"]
    list_select_related = autocomplete_fields = ["musician", "place"]
    search_fields = ["musician__name", "musician__aliases__name", "place__name", "city"]

    def save_model(self, request: HttpRequest, obj: AddedFact, form: Any, change: bool) -> None:
        obj.is_imported &= not form.has_changed()
        super().save_model(request, obj, form, change)


@admin.register(RejectedFact)
class RejectedFactAdmin(ModelAdmin):
    list_display = ["__str__", "note"]
    search_fields = ["subject", "object"]


class TieForm(forms.Form):
    musician = forms.ModelChoiceField(Musician.objects.all(), required=False)
    track = forms.ModelChoiceField(Track.objects.all(), required=False)


@admin.register(RejectedTie)
class RejectedTieAdmin(ModelAdmin):
    """Ties are rejected, and taken back, with the buttons on a place's page."""

    list_display = list_select_related = ["place", "musician", "track"]
    search_fields = ["place__name", "musician__name", "musician__aliases__name", "track__title"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.verdict_view))
        return [
            path(f"{verb}/<int:place_id>/", view, {"rejects": rejects}, f"knowledge_{verb}_tie")
            for verb, rejects in [("reject", True), ("restore", False)]
        ] + super().get_urls()

    def verdict_view(self, request: HttpRequest, place_id: int, rejects: bool) -> HttpResponse:
        if not request.user.has_perm(f"knowledge.{'add' if rejects else 'delete'}_rejectedtie"):
            raise PermissionDenied
        place, form = get_object_or_404(Place, pk=place_id), TieForm(request.POST)
        if form.is_valid():  # Or else its musician or track has just been deleted.
            if sum(map(bool, form.cleaned_data.values())) != 1:
                raise BadRequest("Give one musician or one track.")
            if rejects:
                RejectedTie.objects.get_or_create(place=place, **form.cleaned_data)
            else:
                RejectedTie.objects.filter(place=place, **form.cleaned_data).delete()
        # The panel reloads by itself, so that nothing typed elsewhere on the page is lost.
        return HttpResponse(status=204, headers={"HX-Trigger": "ties-changed"})


@admin.register(Era)
class EraAdmin(ModelAdmin):
    list_display = ["name", "first_year", "last_year", "styles", "genres"]
    search_fields = ["name", "styles", "genres"]
