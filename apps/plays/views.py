"""Where visitors' browsers report scans and plays: see static/plays/counter.js."""

from datetime import timedelta
from typing import Annotated
from uuid import UUID

import msgspec
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from apps.core.throttles import PARTY, address_hash_of, count_call
from apps.plays.counting import Event, record

MAX_AT_ONCE = 100
MAX_PER_HOUR = 60 * PARTY  # From one address. A browser keeps what is refused, and sends it later.

Id = Annotated[int, msgspec.Meta(ge=1, le=2**53)]


class Report(msgspec.Struct, rename="camel"):
    id: UUID
    age_s: Annotated[int, msgspec.Meta(ge=0, le=2**32)]  # Unlike a time, it needs no true clock.
    place_id: Id | None = None
    walk_id: Id | None = None
    track_id: Id | None = None


_decoder = msgspec.json.Decoder(
    Annotated[list[Report], msgspec.Meta(min_length=1, max_length=MAX_AT_ONCE)]
)


@csrf_exempt  # It reads no cookie, and browsers let no other site's page send it JSON.
@require_POST
def count(request: HttpRequest) -> HttpResponse:
    if request.content_type != "application/json":
        return HttpResponseBadRequest("Send JSON.", content_type="text/plain")
    try:
        reports = _decoder.decode(request.body)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain")
    if wait_s := count_call(f"counts:{address_hash_of(request)}", MAX_PER_HOUR, 3600, len(reports)):
        return HttpResponse(status=429, headers={"Retry-After": wait_s})
    now = timezone.now()
    record(
        [
            Event(
                one.id, now - timedelta(seconds=one.age_s), one.place_id, one.walk_id, one.track_id
            )
            for one in reports
        ]
    )
    return HttpResponse(status=204)
