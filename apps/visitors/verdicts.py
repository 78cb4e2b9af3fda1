"""A visitor's "suits" and "does not suit". Their session remembers them, to show them again."""

from django.http import HttpRequest

from apps.catalog.models import Place, Track
from apps.core.throttles import PARTY, address_hash_of, browser_key, count_call
from apps.recommendations import feedback

MAX_PER_HOUR = 120  # For one browser.
MAX_PER_ADDRESS_PER_HOUR = 60 * PARTY
MAX_REMEMBERED = 300


def seconds_to_wait(request: HttpRequest) -> int:
    """The browser comes first, so that one that is refused uses up none of its party's share."""
    return count_call(f"verdicts:{browser_key(request)}", MAX_PER_HOUR, 3600) or count_call(
        f"verdicts:{address_hash_of(request)}", MAX_PER_ADDRESS_PER_HOUR, 3600
    )


def give(request: HttpRequest, place: Place, track: Track, *, suits: bool) -> None:
    listener = request.session.setdefault("listener", browser_key(request))
    # A phone's address keeps changing, and must not give it a new voice each time.
    caller = request.session.setdefault("caller", f"visitor:{address_hash_of(request)}")
    feedback.record(place, track, suits=suits, caller=caller, listener=listener)
    others = [v for v in request.session.get("verdicts", []) if v[:2] != [place.pk, track.pk]]
    request.session["verdicts"] = [*others, [place.pk, track.pk, suits]][-MAX_REMEMBERED:]


def given(request: HttpRequest, place: Place, *, suits: bool) -> set[int]:
    """Return the ids of the tracks that got this answer here."""
    return {
        track_id
        for place_id, track_id, answer in request.session.get("verdicts", [])
        if (place_id, answer) == (place.pk, suits)
    }
