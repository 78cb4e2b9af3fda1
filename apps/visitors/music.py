"""The music on a place's page: what can be played comes first."""

from dataclasses import dataclass

from apps.catalog.models import Place
from apps.recommendations.answers import Recommendation, recommend
from apps.recommendations.models import Listing
from apps.recommendations.wishes import Wishes


@dataclass(frozen=True)
class Music:
    playable: list[Recommendation]
    uncleared: list[Recommendation]  # Named, and never heard.
    missing: str | None  # Why there is neither, in words for a curator.


def music_for(place: Place) -> Music:
    """Fill the gaps that uncleared tracks leave, but add nothing to a list that was approved."""
    answer = recommend(place)
    playable = [result for result in answer.results if result.track.is_cleared]
    uncleared = [result for result in answer.results if not result.track.is_cleared]
    if uncleared and not Listing.objects.filter(place=place, approved__isnull=False).exists():
        playable = recommend(place, wishes=Wishes(playable=True)).results
    return Music(playable, uncleared, answer.missing)
