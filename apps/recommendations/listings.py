"""A place follows its latest ranking until a curator approves its list; then changes wait."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from apps.catalog.models import Place, Track
from apps.catalog.policies import MusicPolicy
from apps.core.bulk import insert_rows, upsert
from apps.core.exceptions import ExpectedError
from apps.core.lookups import Among
from apps.recommendations.models import Listing, Ranking
from apps.recommendations.reasons import Reason
from apps.recommendations.results import Recommendation, latest
from apps.recommendations.signals import lists_changed

NOTHING = nullcontext()


@dataclass(frozen=True)
class Difference:
    added: list[int]
    removed: list[int]
    is_reordered: bool

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.is_reordered)


def difference(old: Sequence[int], new: Sequence[int]) -> Difference:
    return Difference(
        added=[track_id for track_id in new if track_id not in old],
        removed=[track_id for track_id in old if track_id not in new],
        is_reordered=[i for i in old if i in new] != [i for i in new if i in old],
    )


def follow(rankings: Sequence[Ranking], tagged_place_ids: Collection[int]) -> None:
    """Bring listings into step with new `curated` rankings, in the caller's transaction."""
    theirs = Listing.objects.filter(Among("place", [ranking.place_id for ranking in rankings]))
    stored = theirs.select_for_update().in_bulk()
    listings, changed = [], []
    for ranking in rankings:
        listing = stored.get(ranking.place_id) or Listing(place_id=ranking.place_id)
        listing.has_tags = ranking.place_id in tagged_place_ids
        before = listing.served_ids
        _take_latest(listing, ranking.entries[: Listing.LENGTH])
        listings.append(listing)
        if listing.served_ids != before:
            changed.append(listing)
    fields = ["has_tags", "latest_ids", "previous_ids", "changed_at", "approved", "needs_review"]
    upsert(Listing, listings, on=["place"], update=fields)
    _record_served(changed)
    lists_changed.send(Listing, place_ids=[listing.pk for listing in listings])


def renew_reasons(whys: Mapping[int, Mapping[int, list[Reason]]]) -> None:
    """Give approved lists today's reasons, by place and track, in the caller's transaction."""
    approved = list(Listing.objects.select_for_update().filter(pk__in=whys, approved__isnull=False))
    for listing in approved:
        new = whys[listing.pk]
        listing.approved = [
            [pk, score, new.get(pk, why)] for pk, score, why in listing.approved or ()
        ]
    upsert(Listing, approved, on=["place"], update=["approved"])


def approve(
    place: Place,
    curator: User | None,
    seen_ids: Sequence[int] | None = None,
    within: AbstractContextManager[None] = NOTHING,
) -> None:
    """Serve the place's latest list from now on, provided that it is the one the curator saw.

    `within` is entered for the write alone, so that it holds no lock while the list is computed.
    """
    if not place.is_checked:  # Its list may be about to change into a quieter one.
        raise ExpectedError(f"{place} is still being checked. Try again in a moment.")
    if place.music_policy == MusicPolicy.SILENCE:
        raise ExpectedError(f"{place} is kept in silence, so it has no list to approve.")
    results = latest(place, limit=Listing.LENGTH).results
    if not results:
        raise ExpectedError(f"{place} has no music to approve.")
    if seen_ids is not None and list(seen_ids) != [result.track.pk for result in results]:
        raise ExpectedError(f"The list of {place} changed while you looked. Check it again.")
    with transaction.atomic(), within:
        listing, _ = Listing.objects.select_for_update().get_or_create(place=place)
        store_approval(listing, results, curator)


def store_approval(
    listing: Listing, results: Sequence[Recommendation], curator: User | None
) -> None:
    """The caller holds the listing's row."""
    listing.approved = [[result.track.pk, result.score, result.why] for result in results]
    listing.approved_by, listing.approved_at = curator, timezone.now()
    _take_latest(listing, listing.approved)
    save_approval(listing)


def withdraw_approval(
    place: Place,
    seen_ids: Sequence[int] | None = None,
    within: AbstractContextManager[None] = NOTHING,
) -> None:
    """Follow the latest ranking again, unless another list was approved than the curator saw."""
    with transaction.atomic(), within:
        for listing in Listing.objects.select_for_update().filter(place=place):
            if listing.approved and seen_ids is not None and list(seen_ids) != listing.served_ids:
                raise ExpectedError(f"Another list was approved for {place} while you looked.")
            listing.approved = listing.approved_by = listing.approved_at = None
            save_approval(listing)


def save_approval(listing: Listing) -> None:
    """Save a listing whose approval changed. The caller holds its row."""
    listing.needs_review = listing.latest_ids != listing.served_ids
    listing.save()
    _record_served([listing])
    lists_changed.send(Listing, place_ids=[listing.pk])


def _take_latest(listing: Listing, entries: list[Any]) -> None:
    track_ids = [entry[0] for entry in entries]
    if track_ids != listing.latest_ids:
        listing.previous_ids, listing.latest_ids = listing.latest_ids, track_ids
        listing.changed_at = timezone.now()
    listing.needs_review = track_ids != listing.served_ids
    if listing.approved and not listing.needs_review:
        listing.approved = entries  # The same tracks, with their reasons kept true.


def _record_served(listings: Sequence[Listing]) -> None:
    served = Listing.tracks.through
    served.objects.filter(Among("listing", [row.pk for row in listings])).delete()
    pairs = [(row.place_id, track_id) for row in listings for track_id in row.served_ids]
    # A track may have been deleted since the library was read.
    tracks = Track.objects.filter(Among("pk", {pk for _, pk in pairs})).order_by()
    left = set(tracks.values_list("pk", flat=True))
    insert_rows(served, ["listing", "track"], [pair for pair in pairs if pair[1] in left])
