"""The music on a place's page, and the places on a song's."""

from dataclasses import dataclass

from apps.catalog.finding import published_places
from apps.catalog.models import Place, Track
from apps.recommendations.answers import Recommendation, recommend
from apps.recommendations.cards import cards_of
from apps.recommendations.models import Listing
from apps.recommendations.rules import rules_for
from apps.recommendations.wishes import Wishes

PLACES_SHOWN = 5
ALL_CLASH = "Every track on its list clashes with it. Add music, or pin a track."


@dataclass(frozen=True)
class Music:
    playable: list[Recommendation]
    uncleared: list[Recommendation]  # Named, and never heard.
    missing: str  # If there is neither: why, in words for a curator.


def music_for(place: Place) -> Music:
    """The page plays unattended, so leave out what clashes, and fill uncleared tracks' gaps.

    A list that was approved stays as it is.
    """
    answer = recommend(place)
    results = answer.results
    playable = [result for result in results if result.track.is_cleared]
    is_flawless = playable == results and not any(result.clashes for result in results)
    if not (is_flawless or Listing.objects.filter(place=place, approved__isnull=False).exists()):
        if playable != results:
            playable = recommend(place, wishes=Wishes(playable=True)).results
        playable, results = ([r for r in some if not r.clashes] for some in (playable, results))
    uncleared = [result for result in results if not result.track.is_cleared]
    return Music(playable, uncleared, answer.missing or ALL_CLASH)


def places_playing(track: Track) -> list[Place]:
    """Return some places whose list has the track. A ban counts before the lists have caught up."""
    listed = published_places().filter(listing__tracks=track).only("name", "city", "kind")
    places = list(listed[: 4 * PLACES_SHOWN])
    if not places or not (cards := list(cards_of([track.pk]).values())):
        return []
    ruled = zip(places, rules_for([place.pk for place in places]), strict=True)
    return [place for place, rules in ruled if not rules.banned_among(cards)][:PLACES_SHOWN]
