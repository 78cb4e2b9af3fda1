"""Counting, timing and logging requests. Each is known by its route, and never by its address."""

import logging
import secrets
import time
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

from placemusic.monitoring.logs import describe_work

Handler = Callable[[HttpRequest], HttpResponseBase]

PROBES = {"/healthz", "/metrics"}
METHODS = {"DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"}

logger = logging.getLogger("placemusic.requests")


def probes(get_response: Handler) -> Handler:
    """A probe calls a machine by its own address, over plain HTTP, and is no visitor to count."""

    def answer(request: HttpRequest) -> HttpResponseBase:
        if request.path_info in PROBES:
            return resolve(request.path_info).func(request)
        return get_response(request)

    return answer


def observe_requests(get_response: Handler) -> Handler:
    count = None
    if settings.METRICS_KEY:
        from placemusic.monitoring import traffic

        count = traffic.counter().count

    def observe(request: HttpRequest) -> HttpResponseBase:
        began_s, request_id = time.perf_counter(), secrets.token_hex(8)
        token = describe_work.set(partial(_describe, request, request_id))
        try:
            response = get_response(request)
            response["X-Request-ID"] = request_id
            duration_s, status = time.perf_counter() - began_s, response.status_code
            if count:
                count(_route(request), _method(request), status, duration_s)
            if logger.isEnabledFor(logging.INFO):
                facts = {"status": status, "duration_s": round(duration_s, 4)}
                said = (_method(request), _route(request), status, 1000 * duration_s)
                logger.info("%s %s %d in %.0f ms", *said, extra=facts)
            return response
        finally:
            describe_work.reset(token)

    return observe


def _describe(request: HttpRequest, request_id: str) -> dict[str, str]:
    return {"request_id": request_id, "method": _method(request), "route": _route(request)}


def _route(request: HttpRequest) -> str:
    return match.view_name if (match := request.resolver_match) else "unmatched"


def _method(request: HttpRequest) -> str:
    """A caller may make up any method, and each would become a series of its own."""
    return request.method if request.method in METHODS else "other"
