"""What the views that write share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.http import HttpResponse
from django.urls import reverse
from django.utils.cache import get_conditional_response, set_response_etag
from rest_framework.request import Request

from apps.api.authentication import key_of
from apps.api.exceptions import Conflict, PreconditionFailed
from apps.api.languages import in_callers_language
from apps.api.renderers import encode
from apps.catalog.models import Place, Track
from apps.core.identity import public_url
from apps.core.transactions import CATALOGUE, locked
from apps.imports.item_edits import AlreadyHereError, ApiClient
from apps.tagging.profiles import kind_of


def author_of(request: Request) -> ApiClient:
    key = key_of(request)
    return ApiClient(f"API key {key.name}", key.prefix)


@contextmanager
def refusing_twins(request: Request) -> Iterator[None]:
    try:
        yield
    except AlreadyHereError as error:
        item = error.item
        is_draft = isinstance(item, Place) and not item.is_published
        if is_draft and not author_of(request).has_edited(item):  # type: ignore[arg-type]
            raise Conflict("This place is already here, as a curator's draft.") from None
        detail = f"This {kind_of(item)} is already here, with the id {item.pk}. PATCH changes it."
        raise Conflict(detail, location=address_of(item, request)) from None


@contextmanager
def unchanged(request: Request, read: Callable[[], Any]) -> Iterator[None]:
    """Write in one transaction, provided that `read` still gives what `If-Match` names."""
    with locked(CATALOGUE):
        if "If-Match" in request.headers:
            with in_callers_language(request):
                current = HttpResponse(encode(read().data))
            set_response_etag(current)
            if get_conditional_response(request, current["ETag"]):
                raise PreconditionFailed
        yield


def address_of(item: Place | Track, request: Request) -> str:
    return public_url(request, reverse(f"api-{kind_of(item)}", args=[item.pk]))
