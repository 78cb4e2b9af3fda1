"""What holds for every address of the API, whichever view answers it or fails to."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.http import ConditionalGetMiddleware
from rest_framework.exceptions import ValidationError

from apps.api import exceptions

ROOT = "/api/v1/"


def is_for_api(request: HttpRequest) -> bool:
    return request.path_info.startswith(ROOT)


class ApiMiddleware(ConditionalGetMiddleware):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *arguments: Any
    ) -> HttpResponse | None:
        """Django would take a body in chunks for an empty one, and patch up broken text."""
        if not is_for_api(request):
            return None
        if "HTTP_TRANSFER_ENCODING" in request.META:
            return exceptions.reply_to(exceptions.LengthRequired())
        if "%" in (query := request.META.get("QUERY_STRING", "")):
            for name, value in parse_qsl(query):
                if "\0" in value or "\N{REPLACEMENT CHARACTER}" in value:
                    fault = {name: ["Send UTF-8 text with no NUL in it."]}
                    return exceptions.reply_to(ValidationError(fault))
        return None

    def process_response(self, request: HttpRequest, response: Any) -> HttpResponseBase:
        """Any answer may be kept, but must be checked before each use: rights end at once."""
        if not is_for_api(request):
            return response
        response.headers.setdefault("Cache-Control", "private, no-cache")
        response["Vary"] = "Accept, Accept-Language, Authorization"
        is_whole = response.status_code == 200 and not response.streaming and response.content
        return super().process_response(request, response) if is_whole else response
