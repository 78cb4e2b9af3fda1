"""A visitor's "suits" and "does not suit". Their session remembers them, to show them again."""

from django.http import HttpRequest

from apps.catalog.models import Place, Track
from apps.core.throttles import address_hash_of, browser_key, count_call
from apps.recommendations import feedback

MAX_PER_HOUR = 120  # For one address, which a whole tour group may share.
MAX_REMEMBERED = 300


def seconds_to_wait(request: HttpRequest) -> int:
    return count_call(f"verdicts:{address_hash_of(request)}", MAX_PER_HOUR, 3600)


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
