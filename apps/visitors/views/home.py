"""The map, the search and "near me"."""

import math
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from apps.catalog.map_clusters import bounds_of, markers_response, tiles
from apps.catalog.models import Place
from apps.catalog.queries import published_places, search_places
from apps.core.names import tidy
from apps.recommendations.nearby import nearest
from apps.visitors.forms import PositionForm
from apps.visitors.queries import published_walks

PAGE_SIZE = 20
MAX_SEARCH_LENGTH = 200
SEARCHED = ("name", "city", "kind")
WALKS_SHOWN = 5
NEAR_M = 5000
NEAR_SHOWN, FAR_SHOWN = 10, 3


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    text = tidy(request.GET.get("search", "")[:MAX_SEARCH_LENGTH])
    place_ids = (
        search_places(text, SEARCHED) if text else published_places().values_list("pk", flat=True)
    )
    page: Page[Any] = Paginator(place_ids, PAGE_SIZE).get_page(request.GET.get("page"))
    places = published_places().filter(pk__in=list(page)).defer("description")
    bounds = bounds_of(places) if text else None
    if not bounds or bounds["south"] is None:
        bounds = bounds_of(published_places())
    walks = [] if text or page.number > 1 else list(published_walks()[: WALKS_SHOWN + 1])
    context = {
        "text": text,
        "max_search_length": MAX_SEARCH_LENGTH,
        "page": page,
        "places": places,
        "walks": walks[:WALKS_SHOWN],
        "has_more_walks": len(walks) > WALKS_SHOWN,
        "has_map": bounds["south"] is not None,
        "bounds": bounds,
        "tiles": tiles(),
    }
    return render(request, "visitors/home.html", context)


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
