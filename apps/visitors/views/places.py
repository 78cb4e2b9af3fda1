"""A place's page, and what visitors answer on it."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe

from apps.catalog.models import Place
from apps.catalog.permissions import may_preview
from apps.catalog.queries import place_by_id, published_places
from apps.guides.introductions import introduction_for
from apps.recommendations.feedback import refusal
from apps.recommendations.nearby import Spot, nearest
from apps.visitors import verdicts
from apps.visitors.forms import VerdictForm
from apps.visitors.queries import music_for, walks_passing
from apps.visitors.slugs import by_slug

NEARBY_M = 25_000
NEARBY_SHOWN = 4

THANKS = _("Thank you. Your answer is saved.")
UNKNOWN_TRACK = _("That track is no longer here, so your answer was not saved.")
REFUSED = _("This track may not play at this place, so your answer was not saved.")
TOO_MANY = _("Your network has sent too many answers, so this one was not saved. Try in an hour.")


@require_safe
@cache_control(private=True, no_cache=True)  # Rights and bans apply at once.
@by_slug(Place)
def place_page(request: HttpRequest, place: Place) -> HttpResponse:
    context = {
        "place": place,
        "pictures": list(place.pictures.all()),
        "music": music_for(place),
        "introduction": introduction_for(place),
        "suiting": verdicts.given(request, place, suits=True),
        "unsuiting": verdicts.given(request, place, suits=False),
        "nearby": _neighbours(place),
        "walks": walks_passing(place),
        "is_curator": may_preview(request, Place),
    }
    return render(request, "visitors/place.html", context)


@require_POST
def verdict(request: HttpRequest, place_id: int) -> HttpResponse:
    if not (place := place_by_id(published_places(), place_id)):
        raise Http404
    if wait_s := verdicts.seconds_to_wait(request):
        response = _refuse(request, place, TOO_MANY, 429)
        response["Retry-After"] = wait_s
        return response
    if not (form := VerdictForm(request.POST)).is_valid():
        return _refuse(request, place, UNKNOWN_TRACK, 400)
    if refusal(place, form.cleaned_data["track"]):
        return _refuse(request, place, REFUSED, 400)
    verdicts.give(request, place, **form.cleaned_data)
    if _wants_json(request):
        return JsonResponse({"message": THANKS})
    return redirect(f"{place.get_absolute_url()}#track-{form.cleaned_data['track'].pk}")


def _refuse(
    request: HttpRequest, place: Place, message: str | Promise, status: int
) -> HttpResponse:
    if _wants_json(request):
        return JsonResponse({"message": message}, status=status)
    context = {"place": place, "message": message}
    return render(request, "visitors/refused.html", context, status=status)


def _wants_json(request: HttpRequest) -> bool:
    return request.get_preferred_type(["text/html", "application/json"]) == "application/json"


def _neighbours(place: Place) -> list[Spot]:
    if place.latitude is None or place.longitude is None:
        return []
    spots = nearest(place.latitude, place.longitude, NEARBY_M, NEARBY_SHOWN + 1)
    return [spot for spot in spots if spot.pk != place.pk][:NEARBY_SHOWN]
