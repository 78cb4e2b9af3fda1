"""The places that the library serves badly, and the music that would serve them."""

from typing import NamedTuple

from django.db.models import Count, Min, QuerySet

from apps.catalog.models import Place
from apps.catalog.policies import MusicPolicy
from apps.recommendations.models import FAIR_FIT

SHOWN = 5


class Gap(NamedTuple):
    tags: list[str]
    example: Place
    other_places: int


def served_badly() -> QuerySet[Place]:
    silent = Place.objects.with_policy(MusicPolicy.SILENCE)
    return Place.objects.filter(ranking__fit__lt=FAIR_FIT).exclude(pk__in=silent)


def widest_gaps() -> list[Gap]:
    """Return the kinds of music that the most places lack."""
    kinds = served_badly().values("ranking__wanted").annotate(count=Count("pk"), first=Min("pk"))
    rows = kinds.order_by("-count", "first").values_list("ranking__wanted", "count", "first")
    widest = list(rows[:SHOWN])
    examples = Place.objects.in_bulk([pk for _, _, pk in widest])
    return [Gap(tags, examples[pk], count - 1) for tags, count, pk in widest if pk in examples]
