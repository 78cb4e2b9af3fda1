"""The walks, the page that follows a visitor along one, and its copy for offline use."""

from pathlib import Path

from django.contrib.staticfiles import finders
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from apps.catalog.map_clusters import tiles
from apps.catalog.permissions import may_preview
from apps.guides.introductions import introductions_along
from apps.guides.models import Walk
from apps.guides.playlists import kept_playlist_for
from apps.visitors.offline import edition_of, record_of
from apps.visitors.queries import published_walks
from apps.visitors.slugs import by_slug

PAGE_SIZE = 20


@require_safe
def walk_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(published_walks(), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "visitors/walks.html", {"page": page, "walks": page})


@require_safe
@cache_control(private=True, no_cache=True)  # Rights and bans apply at once.
@by_slug(Walk)
def walk_page(request: HttpRequest, walk: Walk) -> HttpResponse:
    return _render(request, walk, is_curator=may_preview(request, Walk))


@require_safe
@cache_control(private=True, no_cache=True)
def walk_copy(request: HttpRequest, walk_id: int) -> HttpResponse:
    """The page that a browser saves. It holds its own record, so that the two cannot disagree."""
    return _render(request, get_object_or_404(Walk, pk=walk_id, is_published=True), is_copy=True)


@require_safe
@cache_control(no_cache=True)
def service_worker(request: HttpRequest) -> HttpResponse:
    """A worker serves only the addresses below its own, so it cannot be in /static/."""
    script = Path(str(finders.find("visitors/service-worker.js"))).read_bytes()
    return HttpResponse(script, content_type="text/javascript")


def _render(
    request: HttpRequest, walk: Walk, *, is_curator: bool = False, is_copy: bool = False
) -> HttpResponse:
    playlist = kept_playlist_for(walk)
    place_ids = [stop.place.pk for stop in playlist.stops]
    introductions = introductions_along(walk, place_ids)
    onward = [*(stop.way for stop in playlist.stops[1:]), playlist.ending]
    # A way has the music of the place that it leads to.
    ahead = [stop.place for stop in playlist.stops[1:] + playlist.stops[-1:]]
    spoken = map(introductions.get, place_ids)
    context = {
        "walk": walk,
        "playlist": playlist,
        "has_sound": bool(playlist.tracks or introductions),
        "stops": list(zip(playlist.stops, spoken, onward, ahead, strict=False)),
        "shape": {
            "id": walk.pk,
            "line": playlist.line,
            "hasRoute": bool(walk.route),
            "stops": [stop.point for stop in playlist.stops],
            "placeIds": place_ids,
        },
        "tiles": tiles(),
        "is_curator": is_curator,
        "edition": edition_of(playlist, introductions.values()),
        "record": is_copy and record_of(walk, playlist, introductions.values()),
    }
    return render(request, "visitors/walk.html", context)
