"""Saying so when a request fails for a full disk, a busy or lost database, or lost storage."""

import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from django.core.signals import got_request_exception
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext, gettext_noop

from apps.api.middleware import ROOT as API_ROOT
from apps.core.identity import last_identity
from apps.core.outages import DISK_IS_FULL, database_is_lost, disk_is_full, is_contention
from apps.core.storage.base import StorageError

Handler = Callable[[HttpRequest], HttpResponseBase]

DATABASE_IS_LOST = gettext_noop(
    "The site cannot reach its database just now. Try again in a moment."
)
STORAGE_IS_LOST = gettext_noop(
    "The site cannot reach its stored files just now. Try again in a moment."
)
NO_ROOM = gettext_noop("The server’s disk is full, so this could not be saved. Try again later.")
TRY_AGAIN_AFTER_S = 5
KEY = "placemusic.outage"
BUSY = (
    503,
    "busy",
    gettext_noop("The site is busy saving other changes. Send this again in a moment."),
)

is_turned_away = ContextVar("is_turned_away", default=False)  # It got no thread: see lanes.py.


def explain_outages(get_response: Handler) -> Handler:
    def explain(request: HttpRequest) -> HttpResponseBase:
        if is_turned_away.get():
            request.META[KEY] = BUSY
        else:
            response = get_response(request)
            if KEY not in request.META:
                return response
        status, code, detail = request.META[KEY]
        headers = {"Retry-After": TRY_AGAIN_AFTER_S} if status == 503 else None
        if request.path_info.startswith(API_ROOT):
            return JsonResponse({"code": code, "detail": detail}, status=status, headers=headers)
        if code == "disk_full" and not request.path_info.startswith("/admin/"):
            detail = NO_ROOM  # A visitor cannot make room.
        page = render_to_string(
            "outage.html", {"detail": gettext(detail), "identity": last_identity()}
        )
        return HttpResponse(page, status=status, headers=headers)

    return explain


@receiver(got_request_exception)
def note_outage(request: HttpRequest, **details: Any) -> None:
    if disk_is_full(error := sys.exception()):
        request.META[KEY] = 507, "disk_full", DISK_IS_FULL
        for handler in request.upload_handlers:  # Or a part of a file would go on taking room.
            with suppress(OSError):
                handler.upload_interrupted()
    elif is_contention(error):
        request.META[KEY] = BUSY
    elif database_is_lost(error):
        request.META[KEY] = 503, "unavailable", DATABASE_IS_LOST
    elif isinstance(error, StorageError):
        request.META[KEY] = 503, "unavailable", STORAGE_IS_LOST
