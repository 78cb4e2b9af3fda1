"""The map of all places. The database gathers them into cells, so any number stays quick."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import Avg, Count, F, Max, Min, Q
from django.db.models.fields import IntegerField
from django.db.models.functions import Cast
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import URLPattern, path, reverse
from unfold.admin import ModelAdmin

from apps.catalog.geo import longitude_spans
from apps.catalog.models import Place

CELLS_ACROSS = 16
MIN_CELL_DEGREES = 1e-6


def tiles() -> dict[str, str]:
    return {"url": settings.MAP_TILE_URL, "attribution": settings.MAP_ATTRIBUTION}


class BoxForm(forms.Form):
    west, south, east, north = (forms.FloatField() for _ in range(4))


def markers(west: float, south: float, east: float, north: float) -> list[dict[str, Any]]:
    """Return a marker for each cell of the box that holds a place."""
    spans = longitude_spans(west, east)
    width = sum(end - start for start, end in spans)
    cell = max(max(width, north - south) / CELLS_ACROSS, MIN_CELL_DEGREES)
    within = Q(*(("longitude__range", span) for span in spans), _connector=Q.OR)
    cells = (
        Place.objects.filter(within, latitude__range=(south, north))
        .values(
            column=Cast((F("longitude") + 180) / cell, IntegerField()),
            row=Cast((F("latitude") + 90) / cell, IntegerField()),
        )
        .annotate(count=Count("pk"), first=Min("pk"), lat=Avg("latitude"), lng=Avg("longitude"))
        .order_by()
    )
    names = dict(Place.objects.filter(pk__in=[c["first"] for c in cells]).values_list("pk", "name"))
    return [
        {
            "position": [c["lat"], c["lng"]],
            "count": c["count"],
            "name": names.get(c["first"], ""),
            "url": reverse("admin:catalog_place_change", args=[c["first"]]),
        }
        for c in cells
    ]


class PlaceMapAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.map_view)
        return [path("map/", view, name="catalog_place_map"), *super().get_urls()]

    def map_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if request.GET:
            if not (box := BoxForm(request.GET)).is_valid():
                return JsonResponse(box.errors, status=400)
            return JsonResponse({"results": markers(**box.cleaned_data)})
        bounds = Place.objects.aggregate(
            south=Min("latitude"),
            west=Min("longitude"),
            north=Max("latitude"),
            east=Max("longitude"),
        )
        context = {"title": "Map", "opts": self.opts, "tiles": tiles(), "bounds": bounds}
        return render(request, "curation/map.html", self.admin_site.each_context(request) | context)
