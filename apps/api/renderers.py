"""Writing JSON with msgspec, which also takes Structs, and parts that are JSON already."""

from typing import Any

import msgspec
from rest_framework.renderers import BaseRenderer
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
