"""Who is tagging, what they are asked next, and keeping their answer."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from hashlib import blake2b
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from apps.catalog.models import Place, Track
from apps.core.lookups import Among
from apps.core.throttles import PARTY
from apps.tagging.answer_worth import reach, worth
from apps.tagging.models import Judgement
from apps.tagging.models.evidence import Kind, about
from apps.tagging.profiles import load_probabilities, load_profiles

MAX_ANSWERS_PER_HOUR = 60 * PARTY  # From one address.
CANDIDATES = 60  # Of each sort: the most heard, the latest answered, and any.
LISTS_READ = 400
SPREAD = 0.25  # Items within this share of each other's worth come in a random order.


@dataclass(frozen=True)
class Tagger:
    key: str
    address_hash: str = ""  # Empty for someone who is signed in, who always counts.

    @property
    def is_over_limit(self) -> bool:
        recent = Judgement.objects.filter(
            address_hash=self.address_hash, created_at__gt=timezone.now() - timedelta(hours=1)
        )
        return bool(self.address_hash) and recent.count() >= MAX_ANSWERS_PER_HOUR

    def lot(self, number: int) -> float:
        """Return a number from 0 to 1 that looks random, and is the same after a reload."""
        digest = blake2b(f"{self.key} {number}".encode(), digest_size=4).digest()
        return int.from_bytes(digest, "big") / 2**32


def open_to_taggers(kind: Kind) -> QuerySet[Any]:
    if kind == "place":
        return Place.objects.filter(is_published=True).fit_for_tagging()
    return Track.objects.cleared().music()


def next_item(kind: Kind, tagger: Tagger, skipped_ids: Collection[int]) -> Place | Track | None:
    """Of the items that this tagger has not met, return that where an answer changes most.

    Answers from one address count once, so what others there have answered comes last.
    """
    judged = Judgement.objects.exclude(**{kind: None}).values(kind)
    answered = judged.filter(source=Judgement.Source.SURVEY, tagger=tagger.key)
    items = open_to_taggers(kind).exclude(pk__in=skipped_ids).exclude(pk__in=answered)
    if tagger.address_hash:
        fresh = items.exclude(pk__in=judged.filter(address_hash=tagger.address_hash))
        return _worthiest(kind, fresh, tagger) or _worthiest(kind, items, tagger)
    return _worthiest(kind, items, tagger)


def _worthiest(kind: Kind, items: QuerySet[Any], tagger: Tagger) -> Place | Track | None:
    """Weigh only a few candidates, so that a page takes no longer in a large catalogue."""
    heard = _heard(tagger) if kind == "track" else Counter()
    latest = Judgement.objects.exclude(**{kind: None}).order_by("-pk").values_list(kind, flat=True)
    likely = items.filter(Among("pk", {*heard, *latest[:CANDIDATES]})).order_by()
    taggers = dict(likely.values_list("pk").annotate(Count("judgements")))
    reaches = reach(np.array([heard[pk] for pk in taggers]), np.array([*taggers.values()]))
    most_heard = [pk for _, pk in sorted(zip(-reaches, taggers, strict=True))[:CANDIDATES]]
    others = _sample(items, tagger, CANDIDATES, "pk")
    if not (ids := sorted({*most_heard, *others, *(pk for pk in taggers if pk not in heard)})):
        return None

    profiles = load_profiles(kind, ids)
    probabilities = load_probabilities(kind, ids, profiles.tags)
    values = worth(profiles.evidence, probabilities, np.array([heard[pk] for pk in ids]))
    # Each tagger meets items of like worth in another order, so that a group spreads out.
    lots = np.array([tagger.lot(pk) for pk in ids])
    return items.filter(pk=ids[np.lexsort([lots, values * (1 + SPREAD * lots)])[-1]]).first()


def _heard(tagger: Tagger) -> Counter[int]:
    """Sum 1 / position for each track, over a sample of the published places' lists."""
    heard: Counter[int] = Counter()
    for track_ids in _sample(open_to_taggers("place"), tagger, LISTS_READ, "listing__latest_ids"):
        heard.update({pk: 1 / position for position, pk in enumerate(track_ids or (), start=1)})
    return heard


def _sample(items: QuerySet[Any], tagger: Tagger, count: int, field: str) -> list[Any]:
    """Return a field of so many items in a row, from an id that is this tagger's own."""
    start = int(tagger.lot(0) * (items.model.objects.aggregate(last=Max("pk"))["last"] or 0))
    values = items.order_by("pk").values_list(field, flat=True)
    found = list(values.filter(pk__gt=start)[:count])
    return found + list(values.filter(pk__lte=start)[: count - len(found)])


@transaction.atomic
def record(
    item: Place | Track, tagger: Tagger, offered: Collection[int], chosen: Collection[int]
) -> None:
    """Keep an answer. Sending the form again replaces it, so it counts once."""
    Judgement.objects.update_or_create(
        source=Judgement.Source.SURVEY,
        tagger=tagger.key,
        defaults={
            "address_hash": tagger.address_hash,
            "offered": sorted(offered),
            "chosen": sorted(chosen),
        },
        **about(item),
    )
