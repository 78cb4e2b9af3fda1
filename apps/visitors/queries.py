"""What visitors may browse and hear: the walks, a place's music, and a track's places."""

from dataclasses import dataclass

from django.db.models import BigIntegerField, Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from apps.catalog.models import Place, Track
from apps.catalog.queries import published_places
from apps.core.versioned_cache import versioned
from apps.guides.models import Stop, Walk
from apps.recommendations.cards import cards_of
from apps.recommendations.options import RankingOptions
from apps.recommendations.policy import Hold, policies_for
from apps.recommendations.results import Recommendation, recommend

PLACES_SHOWN = 5
WALKS_SHOWN = 10
STOPS_KEPT = 2000


def published_walks() -> QuerySet[Walk]:
    """Each has its `stop_count` and its first `city`. One with nowhere to stop is left out."""
    stops = Stop.objects.public().filter(walk=OuterRef("pk"))
    # As in `Walk.public_stops`, a place that follows itself counts once.
    later = Stop.objects.public().filter(walk=OuterRef("walk"), position__gt=OuterRef("position"))
    next_id = Coalesce(Subquery(later.values("place")[:1]), 0, output_field=BigIntegerField())
    counted = stops.exclude(place=next_id).order_by()
    counts = counted.values("walk").annotate(count=Count("pk")).values("count")
    return (
        Walk.objects.defer("route", "description")
        .annotate(stop_count=Subquery(counts), city=Subquery(stops.values("place__city")[:1]))
        .filter(is_published=True, stop_count__isnull=False)
    )


def walks_passing(place: Place) -> list[Walk]:
    """Most places are on no walk, and the query for the others is dear, so both are kept."""
    return _walks_passing(place.pk) if place.pk in _stopped_at() else []


@versioned("places", "walks")
def _stopped_at() -> frozenset[int]:
    return frozenset(Stop.objects.order_by().values_list("place", flat=True))


@versioned("places", "walks", maxsize=STOPS_KEPT)
def _walks_passing(place_id: int) -> list[Walk]:
    stops = Stop.objects.filter(place=place_id)
    return list(published_walks().filter(pk__in=stops.values("walk"))[:WALKS_SHOWN])


@dataclass(frozen=True)
class Music:
    playable: list[Recommendation]
    uncleared: list[Recommendation]  # Named, and never heard.
    missing: str | None  # If there is neither: why, in words for a curator.
    hold: Hold | None


def music_for(place: Place) -> Music:
    """The page plays unattended, so ask for other tracks in place of uncleared ones."""
    answer = recommend(place)
    playable = answer.results
    if uncleared := [result for result in answer.results if not result.track.is_cleared]:
        playable = recommend(place, options=RankingOptions(playable=True)).results
    return Music(playable, uncleared, answer.missing, answer.hold)


def places_playing(track: Track) -> list[Place]:
    """Return some places whose list has the track. Policies and bans count at once."""
    shown = "name", "translations", "city", "latitude", "longitude"
    listed = published_places().filter(listing__tracks=track).only(*shown)
    places = list(listed[: 4 * PLACES_SHOWN])
    if not places or not (cards := list(cards_of([track.pk]).values())):
        return []
    policies = policies_for([place.pk for place in places])
    return [place for place in places if not policies[place.pk].barred_among(cards)][:PLACES_SHOWN]
