from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from apps.core.versioned_cache import one_reading

Handler = Callable[[HttpRequest], HttpResponseBase]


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
