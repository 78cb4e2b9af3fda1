"""The site's own colour and logo. Their addresses change when they do, so browsers keep them."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.core.colours import shades
from apps.core.identity import current_identity
from apps.core.sendfile import sendfile

KEPT = "public, max-age=86400"
# A drawing has styles and pictures of its own. Opened in a tab, it still runs no script.
LOGO_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:"


@require_safe
def colours(request: HttpRequest, digits: str) -> HttpResponse:
    response = render(request, "visitors/colours.css", shades(f"#{digits}"), "text/css")
    response["Cache-Control"] = KEPT
    return response


@require_safe
def logo(request: HttpRequest, checksum: str) -> HttpResponse:
    identity = current_identity()
    if identity.logo_url != request.path:
        raise Http404
    is_drawing = str(identity.logo).endswith(".svg")
    response = sendfile(identity.logo, "image/svg+xml" if is_drawing else "image/png")
    response["Cache-Control"], response["Content-Security-Policy"] = KEPT, LOGO_POLICY
    return response
