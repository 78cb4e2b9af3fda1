"""Reading request bodies, within limits."""

from typing import IO, Any

import msgspec
from rest_framework import exceptions, parsers

from apps.api.exceptions import TooLarge

MAX_JSON_BYTES = 2_000_000
MAX_UPLOAD_BYTES = 500_000_000


class JsonParser(parsers.BaseParser):
    """Unlike the standard library, msgspec refuses NaN, infinity and lone surrogates."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        body = stream.read(MAX_JSON_BYTES + 1)
        if len(body) > MAX_JSON_BYTES:
            raise TooLarge(f"A JSON body may have at most {MAX_JSON_BYTES:,} bytes.")
        try:
            return msgspec.json.decode(body)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}.") from None


class UploadParser(parsers.MultiPartParser):
    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        if int(parser_context["request"].META["CONTENT_LENGTH"]) > MAX_UPLOAD_BYTES:
            raise TooLarge(f"An upload may have at most {MAX_UPLOAD_BYTES:,} bytes.")
        return super().parse(stream, media_type, parser_context)
