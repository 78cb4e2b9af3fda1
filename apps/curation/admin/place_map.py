"""The map of all places, drafts included."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path, reverse
from unfold.admin import ModelAdmin

from apps.catalog.map_clusters import bounds_of, markers_response, tiles
from apps.catalog.models import Place


class PlaceMapAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.map_view)
        return [path("map/", view, name="catalog_place_map"), *super().get_urls()]

    def map_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        places = Place.objects.all()
        if request.GET:
            return markers_response(places, request.GET, _change_url)
        context = {"title": "Map", "opts": self.opts, "tiles": tiles(), "bounds": bounds_of(places)}
        return render(request, "curation/map.html", self.admin_site.each_context(request) | context)


def _change_url(place: Place) -> str:
    return reverse("admin:catalog_place_change", args=[place.pk])
