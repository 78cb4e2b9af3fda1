"""What needs a curator's attention, and the music that the library lacks.

The home page counts each list that a filter here shows.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib import admin
from django.core.cache import cache
from django.db.models import Count, Exists, Min, OuterRef, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from apps.catalog.licences import WORK_ONLY
from apps.catalog.models import Credit, Musician, Place, Rights, Sound, Track
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.curation.review.queue import awaiting_review
from apps.knowledge.models import Link, Outcome
from apps.recommendations.models import FAIR_FIT, Listing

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


EXPIRING_WITHIN = timedelta(days=30)
OVERUSED_SHARE, OVERUSED_MIN_PLACES = 0.5, 10
# Counts are kept for this many times as long as they took: no time on a small site, and never
# more than a sliver of a large one's effort.
KEEP_COUNTS_FOR = 50


def changed_lists() -> QuerySet[Listing]:
    """A silent place keeps its approved list, but has nothing to review."""
    changed = Listing.objects.filter(needs_review=True)
    return changed.exclude(place__music_policy=MusicPolicy.SILENCE)


def without_tags() -> QuerySet[Place]:
    return Place.objects.filter(listing__has_tags=False).exclude(predictions__predicted=[])


def not_understood() -> QuerySet[Place]:
    """Places whose texts say too little for any tag, and which nobody has tagged either."""
    return Place.objects.filter(listing__has_tags=False, predictions__predicted=[])


def checked_by_words() -> QuerySet[Place]:
    return Place.objects.filter(sensitivity_check__by_model=False, sensitivity="", is_demo=False)


def without_playable_music() -> QuerySet[Place]:
    playable = Track.objects.cleared().filter(listings=OuterRef("pk"))
    places = Place.objects.exclude(music_policy=MusicPolicy.SILENCE)
    return places.filter(~Exists(playable), listing__isnull=False)


def awaiting_approval() -> QuerySet[Place]:
    return Place.objects.with_policy(MusicPolicy.APPROVED_ONLY).filter(listing__approved_at=None)


def remembering_unheard() -> QuerySet[Place]:
    """A policy may have been set, for a whole sheet or city, before anyone knew what they are."""
    return Place.objects.filter(
        sensitivity="",
        suggested_sensitivity=Sensitivity.REMEMBRANCE,
        music_policy__in=[MusicPolicy.AUTOMATIC, MusicPolicy.INSTRUMENTAL],
        listing__approved_at=None,
    )


def remembering_with_changed_lists() -> QuerySet[Place]:
    """Their lists may have been approved before anyone knew what the places are."""
    places = Place.objects.with_sensitivity(Sensitivity.REMEMBRANCE)
    return places.filter(listing__in=changed_lists())


def awaiting_rights() -> QuerySet[Track]:
    return Track.objects.filter(rights=Rights.BY_LICENCE, licence_is_open=False)


def from_commons_unverified() -> QuerySet[Track]:
    """Also those that a curator cleared, whose performers may still be owed a credit."""
    return Track.objects.filter(licence=WORK_ONLY).exclude(rights=Rights.WITHHELD)


def cut_short() -> QuerySet[Track]:
    return Track.objects.filter(sound=Sound.CUT_SHORT)


def expiring() -> QuerySet[Track]:
    soon = timezone.localdate() + EXPIRING_WITHIN
    return Track.objects.filter(rights_until__lte=soon).exclude(rights=Rights.WITHHELD)


def overused() -> QuerySet[Musician]:
    """Musicians who are in the lists of more than half of the places."""
    limit = max(int(OVERUSED_SHARE * Listing.objects.count()), OVERUSED_MIN_PLACES - 1)
    heard = (
        Credit.objects.filter(track__listings__isnull=False)
        .values("musician")
        .annotate(places=Count("track__listings", distinct=True))
        .filter(places__gt=limit)
    )
    return Musician.objects.filter(pk__in=heard.values("musician"))


@dataclass(frozen=True)
class Concern:
    title: str
    items: Callable[[], QuerySet[Any]]
    permission: str
    url_name: str
    query: dict[str, str] | None = None

    @property
    def url(self) -> str:
        return reverse(self.url_name, query=self.query)


def _listed(title: str, items: Callable[[], QuerySet[Any]], model: str) -> Concern:
    page, query = f"admin:catalog_{model}_changelist", {"attention": items.__name__}
    return Concern(title, items, f"catalog.view_{model}", page, query)


CONCERNS = [
    _listed(
        "Likely places of remembrance whose policy lets unapproved music play",
        remembering_unheard,
        "place",
    ),
    _listed(
        "Places of remembrance, and others, that are quiet until you approve a list",
        awaiting_approval,
        "place",
    ),
    _listed(
        "Places of remembrance that still play a list that was approved earlier: listen again",
        remembering_with_changed_lists,
        "place",
    ),
    Concern(
        "Changed lists to review",
        changed_lists,
        "recommendations.view_listing",
        "admin:recommendations_listing_changelist",
        {"needs_review__exact": "1"},
    ),
    _listed(
        "Places checked by the word list alone, as the text model was missing",
        checked_by_words,
        "place",
    ),
    _listed("Places that were not understood: describe or tag them", not_understood, "place"),
    _listed("Places without tags", without_tags, "place"),
    _listed("Places without playable music", without_playable_music, "place"),
    _listed("Places that no music fits well", served_badly, "place"),
    _listed("Tracks awaiting rights", awaiting_rights, "track"),
    _listed("Commons recordings whose own licence is not known", from_commons_unverified, "track"),
    _listed("Tracks that are cut short", cut_short, "track"),
    _listed("Rights that end within 30 days, or have ended", expiring, "track"),
    Concern(
        "Tracks with tags to review",
        lambda: awaiting_review("track"),
        "tagging.change_decision",
        "review-tracks",
    ),
    Concern(
        "Places with tags to review",
        lambda: awaiting_review("place"),
        "tagging.change_decision",
        "review-places",
    ),
    Concern(
        "Names that could not be linked for certain",
        lambda: Link.objects.filter(outcome=Outcome.REVIEW),
        "knowledge.view_link",
        "admin:knowledge_link_changelist",
        {"outcome__exact": Outcome.REVIEW},
    ),
    _listed("Musicians heard at more than half of the places", overused, "musician"),
]


def counted_concerns() -> list[tuple[Concern, int]]:
    if (counts := cache.get("attention")) is None:
        started = time.thread_time()
        counts = [concern.items().count() for concern in CONCERNS]
        cache.set("attention", counts, KEEP_COUNTS_FOR * (time.thread_time() - started))
    return [(concern, count) for concern, count in zip(CONCERNS, counts, strict=True) if count]


class AttentionFilter(admin.SimpleListFilter):
    title = "needs attention"
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        page = f"admin:catalog_{model_admin.opts.model_name}_changelist"
        self.concerns = {c.items.__name__: c for c in CONCERNS if c.url_name == page}
        return [(name, concern.title) for name, concern in self.concerns.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        concern = self.concerns.get(self.value() or "")
        return queryset.filter(pk__in=concern.items().values("pk")) if concern else queryset
