"""What the admin, the API and the command line all answer for a place."""

from collections.abc import Sequence
from dataclasses import dataclass

from apps.catalog.models import Genre, Place, Track
from apps.recommendations.models import Method, Ranking

DEFAULT_LIMIT = 10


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
    """Read the stored ranking where it can answer, and otherwise compute one now."""
    if not genres and (stored := place.rankings.filter(method=method).first()):
        entries = stored.entries[:limit]
        results = _with_tracks(entries)
        is_enough = len(entries) == limit or len(stored.entries) < Ranking.DEPTH
        if is_enough and len(results) == len(entries):
            return Answer(method, results, stored.missing or None)

    from apps.recommendations.library import current_library  # Stored answers need no numpy.
    from apps.recommendations.methods import rankers

    (ranker,) = rankers(current_library(), [place])
    # A few more, because tracks deleted since the last refresh are still in the library.
    results = _with_tracks(ranker.top(method, limit + Ranking.DEPTH, genres, seed))[:limit]
    return Answer(method, results, None if results else ranker.missing(method, genres))


def _with_tracks(entries: Sequence[tuple[int, float, list[str]]]) -> list[Recommendation]:
    tracks = Track.objects.with_credits().in_bulk([entry[0] for entry in entries])
    return [
        Recommendation(tracks[track_id], round(score, 6), reasons)
        for track_id, score, reasons in entries
        if track_id in tracks
    ]
