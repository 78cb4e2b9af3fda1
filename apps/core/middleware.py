from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_vary_headers

from apps.core import languages
from apps.core.identity import shown_identity
from apps.core.versioned_cache import one_reading

Handler = Callable[[HttpRequest], HttpResponseBase]

# The admin is in English, the API chooses for itself, and files have no language.
WITHOUT_A_CHOICE = (
    *("/admin/", "/api/", "/counts/", "/metrics"),
    *("/audio/", "/colours/", "/introductions/", "/logo/", "/pictures/"),
)


def read_versions_once(get_response: Handler) -> Handler:
    """However much of the versioned cache a page uses, that costs it one query.

    A writer reads each version afresh, as it may have waited for a lock.
    """

    def respond(request: HttpRequest) -> HttpResponseBase:
        if request.method not in {"GET", "HEAD"}:
            return get_response(request)
        with one_reading():
            return get_response(request)

    return respond


def choose_language(get_response: Handler) -> Handler:
    """A public page is in the language that the visitor chose, or else in the browser's.

    Django's `LocaleMiddleware` cannot keep to the site's languages, or to its public pages.
    """

    def choose(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith(WITHOUT_A_CHOICE):
            return get_response(request)
        offered = shown_identity().offered_languages
        asked = request.GET.get(languages.PARAMETER)
        chosen = (asked, request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME))
        code = next((code for code in chosen if code and code in offered), None)
        code = code or languages.negotiate(request.headers.get("Accept-Language", ""), offered)
        request.LANGUAGE_CODE = languages.tag(code)
        with languages.override(code):
            response = get_response(request)
        response.headers.setdefault("Content-Language", request.LANGUAGE_CODE)
        patch_vary_headers(response, ["Accept-Language", "Cookie"])
        # A frame's address is the choice of whoever embedded it.
        if asked == code and request.headers.get("Sec-Fetch-Dest", "document") == "document":
            response.set_cookie(
                settings.LANGUAGE_COOKIE_NAME,
                code,
                max_age=settings.LANGUAGE_COOKIE_AGE,
                secure=settings.LANGUAGE_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    return choose
