"""The map, the search and "near me"."""

import math
from collections import Counter
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from apps.catalog.map_clusters import bounds_of, markers_response, tiles
from apps.catalog.models import Place
from apps.catalog.queries import published_places
from apps.catalog.search import search_published_places
from apps.core.lookups import in_order
from apps.core.names import tidy
from apps.guides.models import Walk
from apps.guides.search import search_walks
from apps.recommendations.nearby import nearest
from apps.visitors.forms import PositionForm
from apps.visitors.queries import published_walks

PAGE_SIZE = 20
MAX_SEARCH_LENGTH = 200
WALKS_SHOWN = 5
NEAR_M = 5000
NEAR_SHOWN, FAR_SHOWN = 10, 3


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    text = tidy(request.GET.get("search", "")[:MAX_SEARCH_LENGTH])
    everywhere = published_places().values_list("pk", flat=True)
    place_ids = search_published_places(text) if text else everywhere
    page: Page[Any] = Paginator(place_ids, PAGE_SIZE).get_page(request.GET.get("page"))
    places = in_order(published_places().defer("description"), list(page))
    bounds = bounds_of(places) if text else None
    if not bounds or bounds["south"] is None:
        bounds = bounds_of(published_places())
    walks = published_walks() if page.number == 1 else Walk.objects.none()
    if text and page.number == 1:
        walks = in_order(walks, search_walks(Walk.objects.filter(is_published=True), text))
    walks_shown = PAGE_SIZE if text else WALKS_SHOWN
    first_walks = list(walks[: walks_shown + 1])
    context = {
        "text": text,
        "max_search_length": MAX_SEARCH_LENGTH,
        "page": page,
        "places": _told_apart(list(places)),
        "walks": first_walks[:walks_shown],
        "has_more_walks": len(first_walks) > walks_shown,
        "has_map": bounds["south"] is not None,
        "bounds": bounds,
        "tiles": tiles(),
    }
    return render(request, "visitors/home.html", context)


def _told_apart(places: list[Any]) -> list[Place]:
    """Mark the places whose rows would read alike, so that they show their position too."""

    def row_of(place: Place) -> tuple[str, ...]:
        return place.local_name, place.kind, place.city, place.country

    rows = Counter(map(row_of, places))
    for place in places:
        place.has_twin = rows[row_of(place)] > 1
    return places


# These two only read, and so need no token. They take a POST to keep positions out of logs.


@csrf_exempt
@require_POST
@sensitive_post_parameters()
def markers(request: HttpRequest) -> HttpResponse:
    return markers_response(published_places(), request.POST, Place.get_absolute_url)


@csrf_exempt
@require_POST
@sensitive_post_parameters()
def near(request: HttpRequest) -> HttpResponse:
    if not (form := PositionForm(request.POST)).is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain")
    position = form.cleaned_data
    spots = nearest(position["latitude"], position["longitude"], math.inf, NEAR_SHOWN)
    close = [spot for spot in spots if spot.distance_m <= NEAR_M]
    shown = close or spots[:FAR_SHOWN]
    context = {
        "places": shown,
        "is_near": bool(close),
        "is_marker": position["is_marker"],
        "near_m": NEAR_M,
        "reach_m": round(shown[-1].distance_m) + 1 if shown else 0,
    }
    return render(request, "visitors/near.html", context)
