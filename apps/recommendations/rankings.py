"""Computing the rankings that are stored."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from apps.catalog.models import Place
from apps.core.batch_work import on_one_core
from apps.core.batches import batches
from apps.core.lookups import Among
from apps.knowledge.links import PLACE_FIELDS
from apps.recommendations import cutoffs
from apps.recommendations.library import current_library
from apps.recommendations.methods import PlaceRanker, rankers
from apps.recommendations.models import Fit, Listing, Method, Ranking
from apps.recommendations.reasons import Entry, Reason

TOGETHER = 16  # Places. Each holds a few bytes for every track until its list is made.
# All that ranking reads of a place.
RANKED_BY = (
    *PLACE_FIELDS,
    *("kind", "description", "balance", "sensitivity", "suggested_sensitivity", "music_policy"),
)


class Computed(NamedTuple):
    rankings: list[Ranking]
    tagged_ids: set[int]  # Of the places that have tags.
    whys: dict[int, dict[int, list[Reason]]]  # Of approved lists, by place and track.


@on_one_core()
def compute_rankings(places: Sequence[Place]) -> Computed:
    theirs = Listing.objects.filter(Among("place", [place.pk for place in places]))
    approved = theirs.filter(approved__isnull=False).in_bulk()
    computed = Computed([], set(), {})
    places = sorted(places, key=lambda place: (place.country, place.city))  # They share work.
    for place, ranker, entries in _tops(places):
        if ranker.mood.words.size:
            computed.tagged_ids.add(place.pk)
        curated, track_ids = ranker.curated(), [entry[0] for entry in entries]
        approved_ids = approved[place.pk].served_ids if place.pk in approved else []
        ranking = Ranking(
            place_id=place.pk,
            entries=entries,
            rules_stamp=ranker.policy.stamp,
            withheld=sorted(curated.withheld),
            cutoff=cutoffs.encode(curated.cutoff(approved_ids, is_empty=not entries)),
            fit=curated.fit(track_ids),
        )
        if not entries:
            ranking.missing = ranker.missing(Method.CURATED)
        if Fit.of(ranking.fit) == Fit.POOR:
            ranking.wanted = curated.wanted(track_ids)
        if place.pk in approved:
            row_of = ranker.tracks.row_of
            rows = {pk: row for pk in approved_ids if (row := row_of.get(pk)) is not None}
            whys = curated.whys(list(rows.values()))
            computed.whys[place.pk] = dict(zip(rows, whys, strict=True))
            ranking.approved_fit = curated.fit(rows)
        computed.rankings.append(ranking)
    return computed


def _tops(places: Sequence[Place]) -> Iterator[tuple[Place, PlaceRanker, list[Entry]]]:
    """Yield each place's top tracks. A few places take each step together, which is quicker, as
    that step's code and tables then stay in the processor's cache. They share no result.
    """
    theirs = zip(places, rankers(current_library(), places), strict=True)
    for block in batches(theirs, TOGETHER):
        for related in filter(None, (ranker.related for _, ranker in block)):
            related.read_texts()
        orders = [ranker.ranked(Method.CURATED) for _, ranker in block]
        tops = [list(islice(order, Ranking.DEPTH)) for order in orders]
        yield from ((*pair, top) for pair, top in zip(block, tops, strict=True))
