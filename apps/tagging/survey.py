"""Who is tagging, what they are asked next, and keeping their answer."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Max, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from apps.catalog.models import Place, Track
from apps.core.throttles import PARTY
from apps.tagging.models import Judgement
from apps.tagging.models.evidence import Kind, about

MAX_ANSWERS_PER_HOUR = 60 * PARTY  # From one address.
PRIME = 1_000_003
TURNS_TRIED, IDS_TRIED = 5000, 400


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


def open_to_taggers(kind: Kind) -> QuerySet[Any]:
    if kind == "place":
        return Place.objects.filter(is_published=True).fit_for_tagging()
    return Track.objects.cleared().music()


def next_item(kind: Kind, tagger: Tagger, skipped_ids: Collection[int]) -> Place | Track | None:
    """Return the least-judged item that this tagger has neither answered nor skipped."""
    # Each tagger meets equally judged items in another order, so that a group spreads out.
    stride = (int(salted_hmac("order", tagger.key).hexdigest()[:7], 16) + 1) % PRIME or 1
    order = F("pk") * stride % PRIME
    items = open_to_taggers(kind).exclude(pk__in=skipped_ids)
    # Nothing is less judged than an unjudged item, which spares counting for all the others.
    first_ids = _first_ids(stride, items.model.objects.aggregate(last=Max("pk"))["last"] or 0)
    if item := items.filter(pk__in=first_ids, judgements=None).order_by(order).first():
        return item

    answered = Judgement.objects.filter(source=Judgement.Source.SURVEY, tagger=tagger.key)
    item_id = (
        items.exclude(pk__in=answered.exclude(**{kind: None}).values(kind))
        .values("pk")
        .annotate(judged=Count("judgements"))
        .order_by("judged", order)
        .values_list("pk", flat=True)
        .first()
    )
    return items.filter(pk=item_id).first()


def _first_ids(stride: int, last_id: int) -> list[int]:
    """Return the ids that come first in the order of `id * stride % PRIME`."""
    step = pow(stride, -1, PRIME)
    ids = (
        pk for turn in range(TURNS_TRIED) for pk in range(turn * step % PRIME, last_id + 1, PRIME)
    )
    return list(islice(ids, IDS_TRIED))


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
