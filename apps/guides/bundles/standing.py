"""Whether a bundle may be handed out. It is judged at each request, and relies on no job."""

from collections import defaultdict
from typing import NamedTuple

from django.db import models
from django.utils import timezone

from apps.catalog.models import Picture, Place
from apps.catalog.pictures import LACKS_COPY
from apps.guides.models import Bundle
from apps.recommendations.cards import Card, cards_of
from apps.recommendations.rules import Rules, Target, rules_for


class Status(models.TextChoices):
    BUILDING = "building"
    READY = "ready"
    WITHDRAWN = "withdrawn"
    FAILED = "failed"


class Standing(NamedTuple):
    status: Status
    reason: str | None = None  # Why it is not ready. It names nothing: drafts stay unseen.


def standing_of(bundle: Bundle) -> Standing:
    if bundle.file:
        fault = fault_of(bundle)
        return Standing(Status.WITHDRAWN, fault) if fault else Standing(Status.READY)
    if bundle.failure:
        return Standing(Status.FAILED, bundle.failure)
    return Standing(Status.BUILDING, "It is being built.")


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

    track_ids = {pk for _, held, _ in bundle.holdings for pk in held}
    tracks = cards_of(track_ids)
    if len(tracks) < len(track_ids):
        return "One of its tracks was deleted, or found not to be music."
    if not all(track.is_cleared for track in tracks.values()):
        return "One of its tracks is no longer cleared."
    if any(t.rights_until and t.rights_until < bundle.expires_on for t in tracks.values()):
        return "The rights of one of its tracks now end before it does."

    # Most places have only the bans for everywhere, and are judged together.
    under: dict[frozenset[Target], list[Card]] = defaultdict(list)
    for (_, held, _), rules in zip(bundle.holdings, rules_for(place_ids), strict=True):
        under[rules.bans] += [tracks[pk] for pk in held]
    if any(Rules(bans=bans).banned_among(held) for bans, held in under.items()):
        return "One of its tracks was banned."
    return None
