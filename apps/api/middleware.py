"""The API's own short way from request to view.

It has no use for static files, sessions, CSRF, users or messages, and they would cost more than
its quickest views do.
"""

import logging
from collections.abc import Callable
from typing import cast
from urllib.parse import parse_qsl

from corsheaders.middleware import CorsMiddleware
from django.core.signals import got_request_exception
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponsePermanentRedirect
from django.template.response import SimpleTemplateResponse
from django.urls import Resolver404, get_resolver, is_valid_path
from django.utils.cache import get_conditional_response, set_response_etag
from rest_framework import exceptions

from apps.api import exceptions as errors

Handler = Callable[[HttpRequest], HttpResponseBase]

ROOT = "/api/v1/"

logger = logging.getLogger(__name__)


def api_requests(get_response: Handler) -> Handler:
    def route(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(ROOT):
            return get_response(request)
        response = _answer(request)
        # Django logs the request of every error, and its options may hold a listener's position.
        request.META["QUERY_STRING"] = ""
        return _with_cache_headers(request, response)

    return cast(Handler, CorsMiddleware(route))


def _answer(request: HttpRequest) -> HttpResponseBase:
    try:
        return _call_view(request)
    except Exception as error:
        if refusal := errors.handle(error):
            return refusal
        got_request_exception.send(sender=None, request=request)
        logger.exception("%s %r crashed", request.method, request.path)
        return errors.reply_to(exceptions.APIException("The server failed. Its log says why."))


def _call_view(request: HttpRequest) -> HttpResponseBase:
    try:
        request.resolver_match = match = get_resolver().resolve(request.path_info)
    except Resolver404:
        if not is_valid_path(f"{request.path_info}/"):
            raise exceptions.NotFound(f"There is no such address. See {ROOT}docs/.") from None
        address = request.get_full_path(force_append_slash=True)
        return HttpResponsePermanentRedirect(address, preserve_request=request.method != "GET")
    _refuse_unreadable(request)
    response = match.func(request, *match.args, **match.kwargs)
    return response.render() if isinstance(response, SimpleTemplateResponse) else response


def _refuse_unreadable(request: HttpRequest) -> None:
    """Django would take a body in chunks for an empty one, and patch up broken text."""
    if "HTTP_TRANSFER_ENCODING" in request.META:
        raise errors.LengthRequired
    if "%" in (query := request.META.get("QUERY_STRING", "")):
        for name, value in parse_qsl(query):
            if "\0" in value or "\N{REPLACEMENT CHARACTER}" in value:
                raise exceptions.ValidationError({name: ["Send UTF-8 text with no NUL in it."]})


def _with_cache_headers(request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
    """Any answer may be kept, but must be checked before each use: rights end at once."""
    response.headers.setdefault("Cache-Control", "private, no-cache")
    response["Vary"] = "Accept, Accept-Language, Authorization"
    if not (isinstance(response, HttpResponse) and response.content):
        return response
    response["Content-Length"] = len(response.content)
    if response.status_code != 200 or request.method not in ("GET", "HEAD"):
        return response
    set_response_etag(response)
    if "HTTP_IF_NONE_MATCH" in request.META:
        checked = get_conditional_response(request, response["ETag"], response=response)
        if checked and checked.status_code == 304:
            return checked
    return response
