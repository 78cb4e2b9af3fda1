"""Whether a bundle may be handed out. It is judged at each request, and relies on no job."""

from typing import NamedTuple

from django.db import models
from django.utils import timezone

from apps.catalog.models import Picture, Place
from apps.catalog.pictures import LACKS_COPY
from apps.guides.models import Bundle, Introduction
from apps.recommendations.cards import cards_of
from apps.recommendations.policy import barred_at, policies_for


class Status(models.TextChoices):
    BUILDING = "building"
    READY = "ready"
    WITHDRAWN = "withdrawn"
    FAILED = "failed"


class Availability(NamedTuple):
    status: Status
    reason: str | None = None  # Why it is not ready. It names nothing: drafts stay unseen.


def availability_of(bundle: Bundle) -> Availability:
    if bundle.file:
        fault = fault_of(bundle)
        return Availability(Status.WITHDRAWN, fault) if fault else Availability(Status.READY)
    if bundle.failure:
        return Availability(Status.FAILED, bundle.failure)
    return Availability(Status.BUILDING, "It is being built.")


def fault_of(bundle: Bundle) -> str | None:
    """Say why a bundle's file must not be handed out any more, if it must not."""
    if bundle.expires_on is None or bundle.expires_on < timezone.localdate():
        return "It has expired."
    if bundle.walk and not bundle.walk.is_published:
        return "Its walk is a draft."
    place_ids = [place_id for place_id, _, _ in bundle.holdings]
    if Place.objects.filter(pk__in=place_ids, is_published=True).count() < len(place_ids):
        return "One of its places is no longer published."
    pictures = Picture.objects.filter(place__in=place_ids).exclude(LACKS_COPY)
    pictured = set(pictures.values_list("pk", "scaled_image"))
    if any(tuple(picture) not in pictured for *_, held in bundle.holdings for picture in held):
        return "One of its pictures was replaced or taken down."
    if Introduction.objects.filter(audio__in=bundle.recordings).count() < len(bundle.recordings):
        return "One of its spoken introductions was replaced or taken down."

    track_ids = {pk for _, held, _ in bundle.holdings for pk in held}
    tracks = cards_of(track_ids)
    if len(tracks) < len(track_ids):
        return "One of its tracks was deleted, or found not to be music."
    if not all(track.is_cleared for track in tracks.values()):
        return "One of its tracks is no longer cleared."
    if any(t.rights_until and t.rights_until < bundle.expires_on for t in tracks.values()):
        return "The rights of one of its tracks now end before it does."

    policies = policies_for(place_ids)
    # On a walk, a place's policy also bears on the music before and after it.
    if any(p.terms not in ("", bundle.policies.get(str(pk))) for pk, p in policies.items()):
        return "The music policy of one of its places has changed."
    held_at = {place_id: [tracks[pk] for pk in held] for place_id, held, _ in bundle.holdings}
    if any(barred_at(policies, held_at).values()):
        return "One of its tracks was banned, or may no longer play at its place."
    return None
