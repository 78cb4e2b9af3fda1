"""The queue of lists that await a curator's approval, and what a curator may decide in it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Case, Q, QuerySet, When

from apps.catalog.models import Place, Track
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.exceptions import ExpectedError
from apps.core.transactions import CATALOGUE, locked
from apps.curation.history.recorder import note, recording
from apps.curation.history.snapshots import APPROVAL_FIELDS
from apps.curation.jobs import place_edits
from apps.curation.models import Reason
from apps.curation.review.queue import LOOK_AHEAD, Holds
from apps.recommendations import listings
from apps.recommendations.models import Listing, Rule

HOLDS = Holds("listener", duration_s=20 * 60)  # Long enough to hear some of ten tracks.


def awaiting_listening() -> QuerySet[Place]:
    """Return the places of remembrance, others that need an approval, then the waiting changes."""
    remembers = Q(sensitivity=Sensitivity.REMEMBRANCE) | Q(
        sensitivity="", suggested_sensitivity=Sensitivity.REMEMBRANCE
    )
    needs_one = remembers | Q(music_policy=MusicPolicy.APPROVED_ONLY)
    is_changed = Q(listing__needs_review=True)
    places = Place.objects.filter((needs_one & Q(listing__approved_at=None)) | is_changed)
    return places.exclude(music_policy=MusicPolicy.SILENCE).order_by(
        Case(When(is_changed, then=1), default=0),
        Case(When(remembers, then=0), default=1),
        "-is_published",
        "pk",
    )


def next_place(curator: User, skipped_ids: Collection[int], open_id: int | None) -> Place | None:
    """Deal the place that the curator has open, or else the first that nobody else has."""
    waiting = awaiting_listening()
    opened = waiting.filter(pk=open_id) if open_id else waiting.none()
    for places in (opened, waiting.exclude(pk__in=skipped_ids)[:LOOK_AHEAD]):
        for place in places:
            if HOLDS.take(place, curator):
                return place
    return None


def refuse_if_decided(place: Place, since_id: int) -> None:
    if place_edits.decided_since(since_id, [place.pk], place_edits.CARE | APPROVAL_FIELDS):
        raise ExpectedError(f"“{place}” was decided while you had it open, and that stands.")


def approve(
    place: Place, seen_ids: Sequence[int], curator: User, since_id: int, batch: UUID
) -> None:
    @contextmanager
    def undecided() -> Iterator[None]:
        with recording(Listing, [place.pk], curator, Reason.APPROVAL, batch):
            refuse_if_decided(place, since_id)
            yield

    listings.approve(place, curator, seen_ids, within=undecided())


def decide(
    place: Place, values: Mapping[str, str], curator: User, since_id: int, batch: UUID
) -> None:
    """Set the place's sensitivity or its policy."""
    with recording(Place, [place.pk], curator, Reason.FORM, batch):
        refuse_if_decided(place, since_id)
        place.refresh_from_db()
        vars(place).update(values)
        place.mark_edited(values)
        place.save(update_fields=["edited", *values])


@locked(CATALOGUE)
def ban(place: Place, track: Track, curator: User, batch: UUID) -> None:
    rule, is_new = Rule.objects.get_or_create(
        kind=Rule.Kind.BAN,
        place=place,
        track=track,
        defaults={"author": curator, "reason": "Banned while listening to its list"},
    )
    if is_new:
        note([rule], curator, Reason.ADDITION, batch)
