"""An answer is in the caller's Accept-Language. Errors, and all that is stored, are in English."""

from contextlib import AbstractContextManager

from django.utils import translation
from rest_framework.request import Request

from apps.core import languages


def language_of(request: Request) -> str:
    return languages.negotiate(request.META.get("HTTP_ACCEPT_LANGUAGE", ""), languages.known())


def in_callers_language(request: Request) -> AbstractContextManager[None]:
    """A caller that names none gets English, and places' and walks' own texts.

    Node's `fetch` sends `*` unasked, and that names none.
    """
    if not languages.wishes(request.META.get("HTTP_ACCEPT_LANGUAGE", "")):
        return translation.override(None)
    return languages.override(language_of(request))


def in_english() -> AbstractContextManager[None]:
    """Django and DRF word their errors in whichever language is active."""
    return languages.override(languages.ENGLISH)
