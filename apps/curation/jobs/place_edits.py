"""Editing and approving many places at once, as a curator's edits that can be reverted.

`since_id` is the history's last edit when the curator's page was made. A place at which anyone has
decided the same thing since then is left as it is, which also makes these jobs safe to run twice.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import OuterRef, Subquery
from django.db.models.lookups import Exact

from apps.catalog.models import Place
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.batches import batches
from apps.curation.history.recorder import THE_SITE, recording
from apps.curation.history.snapshots import APPROVAL_FIELDS, TAG_PREFIX
from apps.curation.models import Edit, Reason
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.recommendations import listings
from apps.recommendations.models import Listing, Method
from apps.recommendations.options import DEFAULT_OPTIONS
from apps.recommendations.results import lists_for
from apps.tagging.decisions import decide_for_places

# Few enough that no other writer waits long.
SAVED_AT_ONCE, APPROVED_AT_ONCE = 500, 100
CARE = {"sensitivity", "music_policy"}
_READ = ["edited", "is_published", "suggested_sensitivity", *CARE]

# What became of a place.
CHANGED, APPROVED, ALREADY = "changed", "approved", "already so"
GONE = "deleted or merged meanwhile"
DECIDED = "left, as someone has decided since the page was opened"
PROTECTED = "left protected, as places of remembrance or silence"
UNCHECKED = "left, as they are still being checked"
UNHEARD = "left for you to listen to, as places of remembrance or of approved music only"
WAITING = "left for you to listen to, as a change to their approved list waits"
SILENT = "left, as they are kept in silence"
EMPTY = "left, as they have no music to approve"
RELISTED = "left, as their list has changed since the page was opened"


def last_edit_id() -> int:
    return Edit.objects.values_list("pk", flat=True).first() or 0


def decided_since(since_id: int, place_ids: Collection[int], keys: set[str]) -> set[int]:
    """Return the places at which any of these fields, tags or approvals were edited since."""
    edits = Edit.objects.filter(kind__in=["place", "listing"], item_id__in=place_ids)
    changes = edits.filter(pk__gt=since_id).order_by().values_list("item_id", "changes")
    return {pk for pk, changed in changes if not keys.isdisjoint(changed)}


@job("edit_places", "Edit places", Queue.RANKING)  # Silence must not wait for a long import.
def edit_places(
    progress: Progress,
    *,
    place_ids: Sequence[int],
    values: Mapping[str, Any],
    loosened_ids: Collection[int] = (),
    author_id: int,
    since_id: int,
    batch: str,
) -> None:
    """Set these fields. A solemn place loses protection only if it is among `loosened_ids`."""
    author, allowed_ids = User.objects.get(pk=author_id), set(loosened_ids)
    progress.begin("Editing places", len(place_ids))
    for part in batches(place_ids, SAVED_AT_ONCE):
        with recording(Place, part, author, Reason.BULK, UUID(batch)):
            places = list(Place.objects.filter(pk__in=part).only(*_READ).order_by())
            decided = decided_since(since_id, part, set(values))
            cared_for = decided_since(since_id, part, CARE)
            changed = []
            for place in places:
                if all(getattr(place, name) == value for name, value in values.items()):
                    progress.count(ALREADY)
                elif place.pk in (cared_for if (loosens := _loosens(place, values)) else decided):
                    progress.count(DECIDED)
                elif loosens and place.pk not in allowed_ids:
                    progress.count(PROTECTED if place.is_solemn else UNCHECKED)
                else:
                    changed.append(place)
            _save(changed, values, marks=values)
        progress.count(CHANGED, len(changed))
        progress.count(GONE, len(part) - len(places))
        progress.advance(len(part))
    _link_to_history(progress, batch)


@job("tag_places", "Tag places", Queue.RANKING)
def tag_places(
    progress: Progress,
    *,
    place_ids: Sequence[int],
    added_ids: Collection[int],
    removed_ids: Collection[int],
    author_id: int,
    since_id: int,
    batch: str,
) -> None:
    """Give a curator's yes to some tags and no to others, and leave the rest of their tags."""
    author = User.objects.get(pk=author_id)
    keys = {f"{TAG_PREFIX}{pk}" for pk in [*added_ids, *removed_ids]}
    progress.begin("Tagging places", len(place_ids))
    for part in batches(place_ids, SAVED_AT_ONCE):
        with recording(Place, part, author, Reason.BULK, UUID(batch)):
            places = Place.objects.only("edited").order_by().in_bulk(part)
            decided = decided_since(since_id, places.keys(), keys)
            changed = decide_for_places(places.keys() - decided, {*added_ids}, {*removed_ids})
            _save([places[pk] for pk in changed], {}, marks=["tags"])
        progress.count(CHANGED, len(changed))
        progress.count(ALREADY, len(places) - len(decided) - len(changed))
        progress.count(DECIDED, len(decided))
        progress.count(GONE, len(part) - len(places))
        progress.advance(len(part))
    _link_to_history(progress, batch)


@job("approve_lists", "Approve places’ lists", Queue.IMPORTS)
def approve_lists(
    progress: Progress,
    *,
    digests: Mapping[str, int],
    release: bool,
    author_id: int,
    since_id: int,
    batch: str,
) -> None:
    """Approve the lists that still have these digests, by the place's id."""
    author = User.objects.get(pk=author_id)
    progress.begin("Approving lists", len(digests))
    for part in batches(map(int, digests), APPROVED_AT_ONCE):
        proposals = lists_for(part, Method.CURATED, Listing.LENGTH, DEFAULT_OPTIONS, approved=False)
        results = {pk: answer.results for pk, answer in zip(part, proposals, strict=True)}
        with recording(Listing, part, author, Reason.BULK, UUID(batch)):
            rows = Listing.objects.filter(pk__in=part).select_related("place")
            decided = decided_since(since_id, part, CARE | APPROVAL_FIELDS)
            for listing in rows:
                proposed_ids = [result.track.pk for result in results[listing.pk]]
                is_as_counted = digest_of(proposed_ids) == digests[str(listing.pk)]
                if cause := why_not_approve(listing.place, listing, release=release):
                    progress.count(cause)
                elif listing.pk in decided:
                    progress.count(DECIDED)
                elif not is_as_counted:
                    progress.count(RELISTED)
                else:
                    listings.store_approval(listing, results[listing.pk], author)
                    progress.count(APPROVED)
        progress.count(GONE, len(part) - len(rows))
        progress.advance(len(part))
    _link_to_history(progress, batch)


def withdraw_unheard(place_ids: Collection[int] | None) -> None:
    """End the approvals that were given in bulk at places that have since become of remembrance."""
    places = Place.objects.with_sensitivity(Sensitivity.REMEMBRANCE)
    if place_ids is not None and len(place_ids) <= SAVED_AT_ONCE:
        places = places.filter(pk__in=place_ids)
    edits = Edit.objects.in_force().filter(kind="listing", item_id=OuterRef("pk"))
    approved = places.filter(listing__approved_at__isnull=False).order_by()
    for place in approved.filter(Exact(Subquery(edits.values("reason")[:1]), Reason.BULK.value)):
        recorded = recording(Listing, [place.pk], THE_SITE, Reason.WITHDRAWAL)
        listings.withdraw_approval(place, within=recorded)


def why_not_approve(place: Place, listing: Listing | None, *, release: bool) -> str | None:
    """`release` admits places that play only approved music, but never one of remembrance."""
    if place.music_policy == MusicPolicy.SILENCE:
        return SILENT
    if listing and listing.approved_at:
        return WAITING if listing.needs_review else ALREADY
    if place.sensitivity_in_force == Sensitivity.REMEMBRANCE:
        return UNHEARD
    if not place.is_checked:
        return UNCHECKED
    if not (listing and listing.latest_ids):
        return EMPTY
    return UNHEARD if place.music_policy == MusicPolicy.APPROVED_ONLY and not release else None


def digest_of(track_ids: list[int]) -> int:
    return zlib.crc32(repr(track_ids).encode())


def _loosens(place: Place, values: Mapping[str, Any]) -> bool:
    """A place that is not checked yet may prove to be one of remembrance, and is judged as one."""
    before = copy(place)
    before.suggested_sensitivity = place.suggested_sensitivity or Sensitivity.REMEMBRANCE
    after = copy(before)
    vars(after).update(values)
    sensitivity, policy = Sensitivity.values.index, MusicPolicy.values.index  # By strictness.
    return before.is_solemn and (
        policy(after.policy_in_force) < policy(before.policy_in_force)
        or sensitivity(after.sensitivity_in_force) < sensitivity(before.sensitivity_in_force)
    )


def _save(places: Sequence[Place], values: Mapping[str, Any], marks: Collection[str]) -> None:
    """Mark the fields as a curator's, so that a re-import keeps them."""
    ids_by_marks = defaultdict(list)
    for place in places:
        ids_by_marks[frozenset([*place.edited, *marks])].append(place.pk)
    for edited, ids in ids_by_marks.items():
        Place.objects.filter(pk__in=ids).update(edited=sorted(edited), **values)


def _link_to_history(progress: Progress, batch: str) -> None:
    progress.link("See what it changed", "admin:curation_edit_changelist", batch=batch)
