"""A player for a frame in another website. It neither needs nor sets a cookie."""

from collections.abc import Callable
from functools import wraps

from csp.constants import SELF
from csp.decorators import csp_replace
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from apps.catalog.models import Place
from apps.core.identity import current_identity
from apps.guides.introductions import introduction_for, introductions_along
from apps.guides.models import Walk
from apps.guides.playlists import kept_playlist_for
from apps.visitors.queries import music_for
from apps.visitors.slugs import View, by_slug


def embeddable(view: View) -> Callable[..., HttpResponseBase]:
    """The allowed websites may frame it, and so may the admin's preview."""

    @require_safe
    @xframe_options_exempt
    @cache_control(private=True, no_cache=True)  # Rights and bans apply at once.
    @wraps(view)
    def framed(request: HttpRequest, slug: str) -> HttpResponseBase:
        @csp_replace({"frame-ancestors": [SELF, *current_identity().embed_origins.split()]})
        def respond(request: HttpRequest) -> HttpResponse:
            try:
                return view(request, slug)
            except Http404:  # In place of the usual page, a frame would show the browser's error.
                return render(request, "visitors/embeds/base.html", status=404)

        return respond(request)

    return framed


@embeddable
@by_slug(Place)
def place_player(request: HttpRequest, place: Place) -> HttpResponse:
    music = music_for(place)
    introduction = introduction_for(place)
    context = {
        "item": place,
        "music": music,
        "tracks": music.playable,
        "introduction": introduction,
        "has_sound": bool(music.playable or introduction),
    }
    return render(request, "visitors/embeds/place.html", context)


@embeddable
@by_slug(Walk)
def walk_player(request: HttpRequest, walk: Walk) -> HttpResponse:
    stops = kept_playlist_for(walk).stops
    tracks = {result.track.pk: result for stop in stops for result in stop.visit.tracks}
    introductions = introductions_along(walk, [stop.place.pk for stop in stops])
    context = {
        "item": walk,
        "tracks": list(tracks.values()),
        "has_sound": bool(tracks or introductions),
        "stops": [(stop, introductions.pop(stop.place.pk, None)) for stop in stops],  # Once each.
    }
    return render(request, "visitors/embeds/walk.html", context)
