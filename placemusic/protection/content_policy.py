"""The content security policy: the strict one of the settings, and what a few pages add to it."""

import re
from urllib.parse import urlsplit

from csp.constants import UNSAFE_EVAL, UNSAFE_INLINE
from csp.middleware import CSPMiddleware, PolicyParts
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

# No page may run an inline script.
ADDED_BY_PATH = {
    # Alpine evaluates its attributes, and unfold and htmx write <style> elements.
    "/admin/": {"script-src": [UNSAFE_EVAL], "style-src": [UNSAFE_INLINE]},
    # Swagger UI's page has a <style> element.
    "/api/v1/docs/": {"style-src": [UNSAFE_INLINE]},
}


def tile_sources(tile_url: str) -> list[str]:
    """Return the origin of a tile address as a policy spells it: `{s}.a.org` is `*.a.org`."""
    parts = urlsplit(tile_url)
    if not parts.netloc:
        return []
    host = re.sub(r"^.*\}[^.]*", "*", parts.netloc)
    return [f"{parts.scheme}://{host}" if parts.scheme else host]


class ContentPolicyMiddleware(CSPMiddleware):
    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if response.get("Content-Type") == "application/json":  # Never a page, and often asked for.
            return response
        return super().process_response(request, response)

    def get_policy_parts(
        self, request: HttpRequest, response: HttpResponseBase, report_only: bool = False
    ) -> PolicyParts:
        parts = super().get_policy_parts(request, response, report_only)
        added = {"img-src": tile_sources(settings.MAP_TILE_URL)}
        for path, sources in ADDED_BY_PATH.items():
            if request.path_info.startswith(path):
                added |= sources
        parts.update = added | (parts.update or {})
        return parts
