"""What the admin, the API and the command line all answer for a place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from apps.catalog.models import Genre, Place, Track
from apps.recommendations.models import Listing, Method, Ranking
from apps.recommendations.rules import Rules, rules_for

DEFAULT_LIMIT = 10
NOTHING_APPROVED_IS_LEFT = (
    "Every approved track was banned, deleted or found not to be music. Approve a new list."
)


@dataclass(frozen=True)
class Recommendation:
    track: Track
    score: float
    reasons: list[str]


@dataclass(frozen=True)
class Answer:
    method: Method
    results: list[Recommendation]
    missing: str | None  # Why there are no results.


def recommend(
    place: Place,
    method: Method = Method.CURATED,
    *,
    limit: int = DEFAULT_LIMIT,
    genres: Sequence[Genre] = (),
    seed: int = 0,
) -> Answer:
    """Give the approved list if the default one is asked for and there is one; else the latest."""
    if method == Method.CURATED and not genres:
        listing = Listing.objects.filter(place=place).values_list("approved", flat=True)
        if approved := listing.first():
            results = _allowed(approved, *rules_for([place]))[:limit]
            return Answer(method, results, None if results else NOTHING_APPROVED_IS_LEFT)
    return latest(place, method, limit=limit, genres=genres, seed=seed)


def latest(
    place: Place,
    method: Method = Method.CURATED,
    *,
    limit: int = DEFAULT_LIMIT,
    genres: Sequence[Genre] = (),
    seed: int = 0,
) -> Answer:
    """Read the stored ranking where it can answer, and otherwise compute one now."""
    (rules,) = rules_for([place])
    rankings = place.rankings.filter(method=method, rules_stamp=rules.stamp)
    if not genres and (stored := rankings.first()):
        entries = stored.entries[:limit]
        results = _allowed(entries, rules)
        is_enough = len(entries) == limit or len(stored.entries) < Ranking.DEPTH
        if is_enough and len(results) == len(entries):
            return Answer(method, results, stored.missing or None)

    from apps.recommendations.library import current_library  # Stored answers need no numpy.
    from apps.recommendations.methods import rankers

    (ranker,) = rankers(current_library(), [place])
    # A few more, because the library does not know of tracks changed since the last refresh.
    results = _allowed(ranker.top(method, limit + Ranking.DEPTH, genres, seed), rules)[:limit]
    return Answer(method, results, None if results else ranker.missing(method, genres))


def _allowed(entries: Sequence[Any], rules: Rules) -> list[Recommendation]:
    tracks = Track.objects.music().with_credits().in_bulk([entry[0] for entry in entries])
    banned = rules.banned_among(list(tracks.values()))
    return [
        Recommendation(tracks[track_id], round(score, 6), reasons)
        for track_id, score, reasons in entries
        if track_id in tracks and track_id not in banned
    ]
