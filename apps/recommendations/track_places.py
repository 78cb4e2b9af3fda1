"""The other way round: the published places that suit a track."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from apps.catalog.models import Place, Track
from apps.knowledge.relatedness import Relatedness
from apps.knowledge.spreading.strengths import Tied
from apps.recommendations.cards import cards_of
from apps.recommendations.common_ground import explain
from apps.recommendations.library import Places, current_library
from apps.recommendations.models import Listing
from apps.recommendations.policy import policies_for
from apps.recommendations.reasons import Kind
from apps.recommendations.scoring.curated import blend, equal_from, facts, feelings
from apps.recommendations.scoring.groups import Flags
from apps.recommendations.scoring.mood import chances, fit, track_strengths
from apps.recommendations.sentences import Narrator
from apps.tagging.profiles import load_probabilities, load_profiles

SHORTLIST = 100


class SuitedPlace(NamedTuple):
    place: Place
    score: float
    reasons: list[str]


@dataclass(frozen=True)
class SuitedPlaces:
    results: list[SuitedPlace]
    missing: str | None  # Why there are no results.


def places_for(track: Track, *, limit: int = 10) -> SuitedPlaces:
    """Give the places whose list has it, then others, each lot by mood and ties.

    Left out are the places where it may not play, and those that it clashes with and is not at.
    """
    if not (card := cards_of([track.pk]).get(track.pk)):
        return SuitedPlaces([], "This track is not music, so it is not recommended.")
    library = current_library()
    tags, space = library.tracks.tags, library.tracks.moods
    evidence = load_profiles("track", [track.pk], tags).evidence
    probabilities = load_probabilities("track", [track.pk], tags)
    strengths = track_strengths(evidence, probabilities, library.tracks.threshold)
    profile = evidence.best[0]
    texts = library.tracks.relatedness.texts
    relatedness = Relatedness.read(list(card.musicians), track_ids=[track.pk], texts=texts)
    served = set(Listing.objects.filter(tracks=track).values_list("pk", flat=True))
    known = library.places
    local = {pk for area in relatedness.roster.areas() for pk in known.by_area.find(area)}

    vector = space.vectors(strengths)[0]
    closeness = known.weights @ vector
    rows = _shortlist(known, profile, np.argsort(-closeness, kind="stable"), served, local)
    places = list(Place.objects.filter(pk__in=rows).order_by("name", "pk"))
    related = list(relatedness.for_places(places))

    chosen = [rows[place.pk] for place in places]
    moods = known.strengths[chosen]
    shares_a_tag = (moods > 0) @ profile
    fits = np.where(moods.any(axis=1), fit(moods, chances(strengths[0])) * shares_a_tag, 1)
    own = np.array([_strongest(one.ties.own, one.ties.own_tracks) for one in related])
    city = np.array([_strongest(one.ties.city, one.ties.city_tracks) for one in related])
    level = equal_from(closeness[chosen][shares_a_tag], margin=0)
    feeling = feelings(closeness[chosen], level) * shares_a_tag
    balances = np.array(
        [library.tracks.balance if p.balance is None else p.balance for p in places]
    )
    lifts = facts(own, city, fits, balances) * (balances > 0)
    scores = blend(feeling, lifts, balances).tolist()
    order = sorted(range(len(places)), key=lambda n: (places[n].pk not in served, -scores[n]))

    results: list[SuitedPlace] = []
    policies = policies_for([place.pk for place in places])
    for n in order:
        place = places[n]
        if len(results) == limit or not (scores[n] or place.pk in served):
            break
        if not policies[place.pk].barred_among([card]):
            telling = np.argsort(-moods[n] * vector, kind="stable").tolist()
            words = [tags[word].name for word in telling if profile[word] and moods[n, word]]
            tied = related[n] if lifts[n] else None
            why = explain(tied, range(len(card.musicians)), 0, moods=words)
            reasons = Narrator().tell([(Kind.LISTED,)] * (place.pk in served) + why, card.musicians)
            results.append(SuitedPlace(place, round(scores[n], 6), reasons))
    missing = (
        "No published place where it may play shares a tag with it or is tied to its musicians."
    )
    return SuitedPlaces(results, None if results else missing)


def _strongest(*ties: Tied) -> float:
    return max(float(tied.strengths.max(initial=0)) for tied in ties)


def _shortlist(
    known: Places,
    track: Flags,
    order: np.ndarray,
    served: Collection[int],
    local: Collection[int],
) -> dict[int, int]:
    """Return the first places in this order, also of those served and the local, with their rows.

    Spreading for every place would take seconds.
    """
    places, ids = known.strengths[order] > 0, known.ids[order]
    drafts = Place.objects.filter(is_published=False).order_by().values_list("pk", flat=True)
    is_public = ~np.isin(ids, list(drafts))
    clashes = known.tracks.moods.clashing(places) @ track
    is_open = is_public & ~clashes
    kinds = [is_public & np.isin(ids, list(served)), is_open & np.isin(ids, list(local)), is_open]
    chosen = np.concatenate([np.flatnonzero(kind)[:SHORTLIST] for kind in kinds])
    return dict(zip(ids[chosen].tolist(), order[chosen].tolist(), strict=True))
