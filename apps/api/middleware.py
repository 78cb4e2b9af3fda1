from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]


def api_requests(get_response: Handler) -> Handler:
    return get_response
