"""What one player may know of a game. Nothing else about it leaves the server."""

from collections import Counter
from typing import Any

from apps.game.engine.points import FORBIDDEN_AFTER
from apps.game.engine.state import Ending, Partner, Phase, Round, State

Snapshot = dict[str, Any]

SHOWN_BEFORE_FORBIDDEN = 12  # Of the words on their way to the blacklist.


def snapshot(state: State, seat: int, now: float) -> Snapshot:
    if state.seats[seat].has_left and state.ending != Ending.LEFT:
        left = {"phase": Phase.OVER, "ending": Ending.LEFT}
        return left | {"score": state.score, "rounds_played": state.rounds_played}
    return {
        "phase": state.phase,
        "ending": state.ending,
        "score": state.score,
        "rounds_played": state.rounds_played,
        "passes_left": state.passes_left,
        "left_s": round(max(state.deadline_at - now, 0), 2),
        "round_s": state.terms.round_s,
        "blacklist": None if state.terms.is_control else _blacklist(state),
        "round": state.round and _in_play(state, state.round, seat),
        "reveal": state.last_round and _revealed(state.last_round, seat),
    }


def _blacklist(state: State) -> list[Snapshot]:
    tallies = sorted(state.scored.values(), key=lambda tally: -tally.times)
    forbidden = sum(tally.times >= FORBIDDEN_AFTER for tally in tallies)
    return [
        {"text": tally.text, "times": tally.times, "forbidden": tally.times >= FORBIDDEN_AFTER}
        for tally in tallies[: forbidden + SHOWN_BEFORE_FORBIDDEN]
    ]


def _in_play(state: State, current: Round, seat: int) -> Snapshot:
    own, other = state.seats[seat], state.seats[1 - seat]
    is_unscripted = not other.is_human and current.partner == Partner.HUMAN
    return {
        "number": current.number,
        "serial": current.serial,
        "worth": current.worth,
        "points": current.points,
        "words": _words(current, seat),
        "is_ready": own.is_ready,
        "wants_pass": own.wants_pass,
        "partner": {
            "kind": Partner.BOT if is_unscripted else current.partner,
            "counts": Counter(word.category for word in current.words if word.seat != seat),
            "is_away": other.is_human and other.away_at is not None,
            "wants_pass": other.is_human and other.wants_pass,
            "was_replaced": other.has_left,
        },
    }


def _revealed(finished: Round, seat: int) -> Snapshot:
    return {
        "number": finished.number,
        "outcome": finished.outcome,
        "points": finished.points,
        "title": finished.deal.title,
        "attribution": finished.deal.attribution,
        "partner": finished.partner,
        "words": _words(finished, seat),
        "partner_words": _words(finished, 1 - seat),
    }


def _words(played: Round, seat: int) -> list[Snapshot]:
    return [
        {"category": word.category, "text": word.text, "points": word.points}
        for word in played.words
        if word.seat == seat
    ]
