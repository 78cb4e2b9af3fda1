"""Django's sessions in the database, with a limit on how many one address may start."""

from django.contrib.sessions import middleware
from django.contrib.sessions.backends import db
from django.contrib.sessions.backends.base import UpdateError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from apps.core.identity import last_identity
from apps.core.outages import disk_is_full, is_contention
from apps.core.throttles import PARTY, address_hash_of, count_call

MAX_NEW_PER_HOUR = 12 * PARTY  # From one address. Some scanner apps forget cookies at each sign.
TOO_MANY = "Too many new visitors have come from your network. Please come back in an hour."


class SessionStore(db.SessionStore):
    def save(self, must_create: bool = False) -> None:
        """Django takes any failure to save for a deleted session."""
        try:
            super().save(must_create)
        except UpdateError as error:
            if (cause := error.__context__) and (is_contention(cause) or disk_is_full(cause)):
                raise cause from cause.__cause__
            raise


class SessionMiddleware(middleware.SessionMiddleware):
    """A caller that drops its cookies would get a row for each request, whichever view it asks."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        session = request.session
        # A login has stored its session by now, and so is never turned away.
        if not session.modified or session.session_key or session.is_empty():
            return super().process_response(request, response)
        if wait_s := count_call(f"sessions:{address_hash_of(request)}", MAX_NEW_PER_HOUR, 3600):
            page = render_to_string(
                "outage.html", {"detail": TOO_MANY, "identity": last_identity()}
            )
            return HttpResponse(page, status=429, headers={"Retry-After": wait_s})
        return super().process_response(request, response)
