"""Places that are heard one after the other should not open with the same track."""

from collections.abc import Sequence
from dataclasses import replace

from apps.recommendations.models import Method, Ranking
from apps.recommendations.options import RankingOptions
from apps.recommendations.reasons import is_tie
from apps.recommendations.results import Recommendation, TrackList, lists_for

EQUAL_WITHIN = 0.05  # Of score.
MOST_CITY_LEAD = 1.3  # The score that a tie to the city can make of 1, at an even balance.


def with_distinct_openers(
    place_ids: Sequence[int], answers: Sequence[TrackList], limit: int, options: RankingOptions
) -> list[TrackList]:
    """Move an equally good track to the front of each list whose opener another list has.

    Lists are read further down only where their first `limit` tracks offer no way out.
    """
    answers, depth = list(answers), limit
    firsts = [answer.results[0].track.pk for answer in answers if answer.results]
    if len(set(firsts)) == len(firsts):
        return answers
    while True:
        choices = [_equals(answer) for answer in answers]
        openers = distinct(choices)
        is_stuck = any(equals and n not in openers for n, equals in enumerate(choices))
        short = [n for n, answer in enumerate(answers) if is_stuck and _may_go_on(answer, depth)]
        if not short or depth >= max(len(answers), Ranking.DEPTH):
            break
        depth = Ranking.DEPTH if depth < Ranking.DEPTH else 2 * len(answers)
        deeper = lists_for([place_ids[n] for n in short], Method.CURATED, depth, options)
        for n, answer in zip(short, deeper, strict=True):
            answers[n] = answer
    return [_opening_with(answer, openers.get(n), limit) for n, answer in enumerate(answers)]


def distinct(choices: Sequence[Sequence[int]]) -> dict[int, int]:
    """Give as many lists as possible a track of their own, from their choices in order of liking.

    This is a maximum matching. A list gives up its track only if a later one has no other way.
    """
    holders: dict[int, int] = {}

    def seat(number: int, tried: set[int]) -> bool:
        for track in sorted(choices[number], key=holders.__contains__):
            if track not in tried:
                tried.add(track)
                if track not in holders or seat(holders[track], tried):
                    holders[track] = number
                    return True
        return False

    for number in range(len(choices)):
        seat(number, set())
    return {number: track for track, number in holders.items()}


def _equals(answer: TrackList) -> list[int]:
    """Return the tracks that may open this list, its own opener first."""
    if _is_fixed(answer):
        return [result.track.pk for result in answer.results[:1]]
    least = _least_score(answer.results)
    return [result.track.pk for result in answer.results if result.score >= least]


def _least_score(results: Sequence[Recommendation]) -> float:
    """Neighbours share their city, so a tie to it alone does not set an opener apart."""
    score, ties = results[0].score, list(filter(is_tie, results[0].why))
    if ties and all(tie[-1] for tie in ties):
        untied = next((one.score for one in results if not any(map(is_tie, one.why))), 0)
        score = min(score, max(untied, score / MOST_CITY_LEAD))
    return score - EQUAL_WITHIN


def _is_fixed(answer: TrackList) -> bool:
    """A person's choice stays as it is."""
    return not answer.results or answer.is_approved or answer.results[0].is_pinned


def _may_go_on(answer: TrackList, depth: int) -> bool:
    """A list is not quite in the order of its scores, so a near miss may hide another equal."""
    if _is_fixed(answer) or len(answer.results) < depth:
        return False
    return answer.results[-1].score >= _least_score(answer.results) - EQUAL_WITHIN


def _opening_with(answer: TrackList, track_id: int | None, limit: int) -> TrackList:
    results = sorted(answer.results, key=lambda result: result.track.pk != track_id)
    return replace(answer, results=results[:limit])
