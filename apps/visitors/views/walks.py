"""The walks, and the page that follows a visitor along one."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from apps.catalog.map_clusters import tiles
from apps.catalog.permissions import may_preview
from apps.guides.models import Walk
from apps.guides.playlists import kept_playlist_for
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
    playlist = kept_playlist_for(walk)
    onward = [*(stop.way for stop in playlist.stops[1:]), playlist.ending]
    # A way has the music of the place that it leads to.
    ahead = [stop.place for stop in playlist.stops[1:] + playlist.stops[-1:]]
    context = {
        "walk": walk,
        "playlist": playlist,
        "stops": list(zip(playlist.stops, onward, ahead, strict=False)),
        "shape": {"line": playlist.line, "stops": [stop.point for stop in playlist.stops]},
        "tiles": tiles(),
        "is_curator": may_preview(request, Walk),
    }
    return render(request, "visitors/walk.html", context)
