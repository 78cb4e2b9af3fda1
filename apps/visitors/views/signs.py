"""Signs to print, whose QR codes lead to a place's or a walk's page."""

import ipaddress
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from apps.catalog.models import Place
from apps.core import languages
from apps.core.identity import current_identity, public_url
from apps.guides.models import Walk
from apps.visitors.slugs import by_slug

CODES_KEPT = 1000  # Each takes some milliseconds to draw, and a few kilobytes.


@dataclass(frozen=True)
class Sign:
    item: Place | Walk
    site_url: str
    stop: int | None = None  # Its number on a walk.

    @property
    def url(self) -> str:
        return self.site_url + self.item.get_absolute_url()

    @property
    def code(self) -> SafeString:
        return _code_for(f"{self.url}?scan")  # The page counts that: see plays/counter.js.


@lru_cache(maxsize=CODES_KEPT)
def _code_for(url: str) -> SafeString:
    import segno

    # Level Q still scans with a quarter of it dirty or torn.
    code = segno.make_qr(url, error="q")
    return mark_safe(code.svg_inline(omitsize=True, svgclass=None, lineclass=None))


@require_safe
@by_slug(Place)
def place_sign(request: HttpRequest, place: Place) -> HttpResponse:
    return _sheets(request, place, [(place, None)])


@require_safe
@by_slug(Walk)
def walk_signs(request: HttpRequest, walk: Walk) -> HttpResponse:
    places = [stop.place for stop in walk.public_stops()]
    stops = [(place, number) for number, place in enumerate(places, 1)]
    return _sheets(request, walk, [(walk, None), *stops])


def _sheets(
    request: HttpRequest, item: Place | Walk, contents: list[tuple[Place | Walk, int | None]]
) -> HttpResponse:
    site_url, offered = public_url(request), current_identity().offered_languages
    chosen = [code for code in offered if code in request.GET.getlist("languages")] or offered[:1]
    context = {
        "item": item,
        "is_walk": isinstance(item, Walk),
        "choices": [(c, languages.tag(c), languages.known()[c], c in chosen) for c in offered],
        "tags": list(map(languages.tag, chosen)),
        "signs": [Sign(subject, site_url, stop) for subject, stop in contents],
        "site_url": site_url,
        "is_loopback": _is_loopback(urlsplit(site_url).hostname or ""),
    }
    return render(request, "visitors/signs.html", context)


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
