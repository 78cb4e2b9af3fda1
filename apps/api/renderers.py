"""Writing JSON with msgspec, which takes its Structs as well as what serializers give."""

from typing import Any

import msgspec
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.utils.encoders import JSONEncoder


def _plain(value: Any) -> Any:
    return str.__str__(value) if isinstance(value, str) else JSONEncoder().default(value)


encode = msgspec.json.Encoder(enc_hook=_plain).encode


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else encode(data)


class GeoJsonRenderer(JsonRenderer):
    media_type = "application/geo+json"
    format = "geojson"


class Negotiation(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        """Most callers take what comes first, and need no parsing of media types."""
        first = renderers[0]
        accepted = request.META.get("HTTP_ACCEPT", "*/*")
        if accepted in ("*/*", first.media_type) and "format" not in request.query_params:
            return first, first.media_type
        return super().select_renderer(request, renderers, format_suffix)
