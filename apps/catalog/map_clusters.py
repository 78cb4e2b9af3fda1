"""Places on a map. The database gathers them into cells, so any number stays quick."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import Avg, Count, F, Max, Min, QuerySet
from django.db.models.functions import Floor
from django.http import JsonResponse, QueryDict
from django.utils.translation import gettext

from apps.catalog.geo import longitude_spans
from apps.catalog.models import Place
from apps.core.lookups import in_any_range

CELLS_ACROSS = 16
MIN_CELL_DEGREES = 1e-6
OPENSTREETMAP = '<a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a>'


def tiles() -> dict[str, str]:
    if (attribution := settings.MAP_ATTRIBUTION) is None:
        attribution = gettext("© %(openstreetmap)s contributors") % {"openstreetmap": OPENSTREETMAP}
    return {"url": settings.MAP_TILE_URL, "attribution": attribution}


def bounds_of(places: QuerySet[Place]) -> dict[str, float | None]:
    return places.aggregate(
        south=Min("latitude"), west=Min("longitude"), north=Max("latitude"), east=Max("longitude")
    )


class BoxForm(forms.Form):
    west, south, east, north = (forms.FloatField(min_value=-1e6, max_value=1e6) for _ in range(4))
    across = forms.IntegerField(min_value=1, max_value=CELLS_ACROSS, required=False)


def markers_response(
    places: QuerySet[Place], box: QueryDict, url_of: Callable[[Place], str]
) -> JsonResponse:
    """Answer `showClusters` of placemusic/maps.js: a marker for each cell that holds a place."""
    if not (form := BoxForm(box)).is_valid():
        return JsonResponse(form.errors, status=400)
    cells = _cells(places, **form.cleaned_data)
    firsts = Place.objects.only("name", "translations").in_bulk([cell["first"] for cell in cells])
    results = [
        {
            "id": first.pk,
            "position": [cell["lat"], cell["lng"]],
            "count": cell["count"],
            "name": first.local_name,
            "url": url_of(first),
        }
        for cell in cells
        if (first := firsts.get(cell["first"]))
    ]
    return JsonResponse({"results": results})


def _cells(
    places: QuerySet[Place],
    west: float,
    south: float,
    east: float,
    north: float,
    across: int | None,
) -> list[Any]:
    spans = longitude_spans(west, east)
    width = sum(end - start for start, end in spans)
    side = max(max(width, north - south) / (across or CELLS_ACROSS), MIN_CELL_DEGREES)
    within = in_any_range("longitude", spans)
    return list(
        places.filter(within, latitude__range=(south, north))
        .values(column=Floor((F("longitude") + 180) / side), row=Floor((F("latitude") + 90) / side))
        .annotate(count=Count("pk"), first=Min("pk"), lat=Avg("latitude"), lng=Avg("longitude"))
        .order_by()
    )
