"""The one error format: `code`, `detail`, and a list of messages under each faulty field's name."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_exceptions
from django.http import Http404, HttpResponse
from django.http.multipartparser import MultiPartParserError
from rest_framework import exceptions
from rest_framework.serializers import as_serializer_error
from rest_framework.settings import api_settings

from apps.api.renderers import encode
from apps.core.exceptions import ExpectedError
from apps.core.storage.base import StorageError

SCHEMA = {
    "type": "object",
    "description": "Any other member is the name of a faulty option or field, with its faults.",
    "required": ["code", "detail"],
    "properties": {
        "code": {"type": "string", "description": "For programs, such as `invalid`."},
        "detail": {"type": "string", "description": "For people."},
    },
    "additionalProperties": {"type": "array", "items": {"type": "string"}},
}
# What an error may say in headers, by its attribute.
HEADERS = {"auth_header": "WWW-Authenticate", "wait": "Retry-After", "location": "Location"}


class Conflict(exceptions.APIException):
    status_code = 409
    default_code = "conflict"

    def __init__(self, detail: str, location: str | None = None) -> None:
        super().__init__(detail)
        self.location = location


class LengthRequired(exceptions.APIException):
    status_code = 411
    default_code = "length_required"
    default_detail = "Send the body with a Content-Length, not in chunks."


class PreconditionFailed(exceptions.APIException):
    status_code = 412
    default_code = "changed"
    default_detail = "It has changed since you read it. Read it again, and send its new ETag."


class TooLarge(exceptions.APIException):
    status_code = 413
    default_code = "too_large"
    default_detail = "The request's body is too large."


def handle(error: Exception, context: Any = None) -> HttpResponse | None:
    """Return the reply to an error that the caller can mend, and None for a crash."""
    refusal = _as_refusal(error)
    return None if refusal is None else reply_to(refusal)


def reply_to(error: exceptions.APIException) -> HttpResponse:
    body: dict[str, Any] = {"code": error.default_code, "detail": error.detail}
    if not isinstance(error.detail, str):
        faults = list(_faults(error.detail))
        body["detail"] = " ".join(f"{name}: {text}" if name else text for name, text in faults[:5])
        for name, text in faults:
            if name not in ("", "code", "detail"):
                body.setdefault(name, []).append(text)
    response = HttpResponse(encode(body), "application/json", error.status_code)
    for attribute, header in HEADERS.items():
        if value := getattr(error, attribute, None):
            response[header] = value
    return response


def _as_refusal(error: Exception) -> exceptions.APIException | None:
    match error:
        case exceptions.APIException():
            return error
        case Http404():
            return exceptions.NotFound(*error.args[:1])
        case django_exceptions.PermissionDenied():
            return exceptions.PermissionDenied(*error.args[:1])
        case django_exceptions.ValidationError():
            return exceptions.ValidationError(as_serializer_error(error))
        case StorageError():  # No fault of the caller's.
            return None
        case ExpectedError():
            return exceptions.ValidationError(str(error))
        case django_exceptions.RequestDataTooBig():
            return TooLarge()
        case django_exceptions.DisallowedHost():
            return exceptions.ParseError("This host name is not in PLACEMUSIC_ALLOWED_HOSTS.")
        case django_exceptions.TooManyFieldsSent() | django_exceptions.TooManyFilesSent():
            return exceptions.ParseError("The request has too many options, fields or files.")
        case (
            django_exceptions.SuspiciousOperation()
            | django_exceptions.BadRequest()
            | MultiPartParserError()
        ):
            return exceptions.ParseError()
    return None


def _faults(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Flatten nested errors to ("credits.0.name", message). The whole request's have no name."""
    if isinstance(detail, str):
        yield ".".join(path), detail
        return
    whole = (api_settings.NON_FIELD_ERRORS_KEY, django_exceptions.NON_FIELD_ERRORS)
    for name, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_own = name in whole or (isinstance(detail, list) and isinstance(inner, str))
        yield from _faults(inner, path if is_own else (*path, str(name)))
