"""What one player may know of a game. Nothing else about it leaves the server."""

from collections import Counter
from typing import Any

from apps.game.blocklist import has_contact
from apps.game.engine.points import FORBIDDEN_AFTER
from apps.game.engine.state import Ending, Partner, Phase, Round, State, Word
from apps.game.readings import Glossary

Snapshot = dict[str, Any]

SHOWN_BEFORE_FORBIDDEN = 12  # Of the words on their way to the blacklist.


def snapshot(state: State, seat: int, now: float, glossary: Glossary) -> Snapshot:
    """A word that has been blocked since it was typed is left out."""
    own = state.seats[seat]
    now_at = state.score, state.rounds_played
    score, rounds_played = own.left_with or now_at
    if own.has_left and (state.ending != Ending.LEFT or (score, rounds_played) != now_at):
        left = {"phase": Phase.OVER, "ending": Ending.LEFT}
        return left | {"score": score, "rounds_played": rounds_played}
    return {
        "phase": state.phase,
        "ending": state.ending,
        "score": state.score,
        "rounds_played": state.rounds_played,
        "passes_left": state.passes_left,
        "left_s": round(max(state.deadline_at - now, 0), 2),
        "round_s": state.terms.round_s,
        "blacklist": None if state.terms.is_control else _blacklist(state, glossary),
        "round": state.round and _in_play(state, state.round, seat, glossary),
        "reveal": state.last_round and _revealed(state.last_round, seat, glossary),
    }


def _blacklist(state: State, glossary: Glossary) -> list[Snapshot]:
    tallies = sorted(state.scored.items(), key=lambda item: -item[1].times)
    forbidden = sum(tally.times >= FORBIDDEN_AFTER for _, tally in tallies)
    return [
        {
            "text": tally.text,
            "key": key,
            "times": tally.times,
            "forbidden": tally.times >= FORBIDDEN_AFTER,
        }
        for key, tally in tallies[: forbidden + SHOWN_BEFORE_FORBIDDEN]
        if glossary.read(tally.text)
    ]


def _in_play(state: State, current: Round, seat: int, glossary: Glossary) -> Snapshot:
    own, other = state.seats[seat], state.seats[1 - seat]
    is_unscripted = not other.is_human and current.partner == Partner.HUMAN
    return {
        "number": current.number,
        "serial": current.serial,
        "worth": current.worth,
        "points": current.points,
        "words": list(map(_shown, _words(current, seat, glossary))),
        "is_ready": own.is_ready,
        "wants_pass": own.wants_pass,
        "partner": {
            "kind": Partner.BOT if is_unscripted else current.partner,
            "counts": Counter(word.category for word in current.words if word.seat != seat),
            "is_away": other.is_human and other.away_at is not None,
            "wants_pass": other.is_human and other.wants_pass,
            "was_replaced": other.has_left,
            "shares_network": state.is_on_one_network,
        },
    }


def _revealed(finished: Round, seat: int, glossary: Glossary) -> Snapshot:
    theirs = _words(finished, 1 - seat, glossary)
    return {
        "number": finished.number,
        "outcome": finished.outcome,
        "points": finished.points,
        "title": finished.deal.title,
        "attribution": finished.deal.attribution,
        # Someone who left during the round is not passed off as the stand-in.
        "partner": Partner.HUMAN if any(word.is_human for word in theirs) else finished.partner,
        "words": list(map(_shown, _words(finished, seat, glossary))),
        "partner_words": [_shown(w) for w in theirs if w.points or not has_contact(w.text)],
    }


def _words(played: Round, seat: int, glossary: Glossary) -> list[Word]:
    names = played.deal.names
    return [word for word in played.words if word.seat == seat and glossary.read(word.text, names)]


def _shown(word: Word) -> Snapshot:
    return {"category": word.category, "text": word.text, "key": word.key, "points": word.points}
