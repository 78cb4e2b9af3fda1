"""How a game moves from phase to phase.

Each function changes the state that it is given. One that comes too late, or for a second time,
changes nothing, so that either player's socket may drive the game.
"""

import math

from apps.game.engine import points
from apps.game.engine.state import (
    Deal,
    Ending,
    Outcome,
    Partner,
    Phase,
    Round,
    Seat,
    State,
    Terms,
    Word,
)

LONGEST_WAIT_S = 10 * 60  # For a human partner, in a lobby without stand-ins.


def new_game(terms: Terms, seat: Seat, now: float) -> State:
    return State(terms, [seat], now + (terms.lobby_s if terms.has_stand_ins else LONGEST_WAIT_S))


def take_second_seat(state: State, seat: Seat, now: float) -> None:
    state.seats.append(seat)
    _enter(state, Phase.DEALING, now)


def attend(state: State, seat: int, channel: str, now: float) -> None:
    """Move a seat to a new socket, and call the roll.

    A server that is killed marks nobody as away. So the partner counts as away from now, until
    their own socket sees this and answers with `confirm`.
    """
    if state.phase != Phase.OVER and state.seats[seat].is_human:
        for human in state.humans:
            human.away_at = now
        state.seats[seat].channel, state.seats[seat].away_at = channel, None


def confirm(state: State, seat: int, channel: str) -> None:
    """Note that a player is here. Any move of theirs does so, in case the roll call was missed."""
    if state.seats[seat].channel == channel:
        state.seats[seat].away_at = None


def drop(state: State, seat: int, channel: str, now: float) -> None:
    """Note a lost connection, unless the player already has a newer one."""
    if state.seats[seat].channel != channel:
        return
    if state.phase == Phase.WAITING:
        end(state, Ending.LEFT, now)
    elif state.phase != Phase.OVER:
        state.seats[seat].away_at = now


def leave(state: State, seat: int, now: float) -> None:
    """Give a seat to a stand-in. The words already typed in it can still be matched."""
    if state.phase == Phase.OVER or not state.seats[seat].is_human:
        return
    state.seats[seat].has_left = True
    state.seats[seat].left_with = state.score, state.rounds_played + (state.phase == Phase.PLAYING)
    if not state.humans:
        end(state, Ending.LEFT, now)
    elif not state.terms.has_stand_ins:
        end(state, Ending.PARTNER_LEFT, now)
    else:
        _finish_if_passed(state, now)


def deal(state: State, serial: int, dealt: Deal | None, now: float) -> None:
    if state.phase != Phase.DEALING or serial != state.deals + 1:
        return
    if dealt is None:
        end(state, Ending.NO_MUSIC, now)
        return
    worth = points.worth(dealt.word_counts, is_control=state.terms.is_control)
    state.round, state.deals = Round(serial, state.rounds_played + 1, dealt, worth), serial
    began_at = state.deadline_at - state.terms.loading_s
    for seat in state.seats:
        seat.is_ready = seat.wants_pass = False
        if seat.away_at is not None:  # A socket that waits for a clip cannot answer a roll call.
            seat.away_at += now - max(seat.away_at, began_at)
    _enter(state, Phase.LOADING, now)


def needs_script(state: State) -> bool:
    return bool(state.round and state.round.script is None and state.stand_in_seat is not None)


def give_script(state: State, serial: int, partner: Partner, script: list[Word]) -> None:
    if (current := state.dealt(serial)) and needs_script(state):
        current.partner, current.script = partner, sorted(script, key=lambda word: word.at_s)
        state.had_stand_in = True


def be_ready(state: State, seat: int, serial: int) -> None:
    if state.dealt(serial):
        state.seats[seat].is_ready = True


def can_start(state: State) -> bool:
    return state.phase == Phase.LOADING and all(seat.is_ready for seat in state.humans)


def start(state: State, serial: int, now: float) -> None:
    if can_start(state) and (current := state.dealt(serial)):
        current.started_at, state.last_round = now, None
        state.heard_track_ids.append(current.deal.track_id)
        state.phase, state.deadline_at = Phase.PLAYING, now + state.terms.round_s


def take_back(state: State, serial: int, now: float) -> None:
    """Deal again, because the clip may no longer be played."""
    if state.phase == Phase.LOADING and state.dealt(serial):
        state.round = None
        _enter(state, Phase.DEALING, now)


def ask_to_pass(state: State, seat: int, serial: int, now: float) -> None:
    """The round ends when every person in it has asked."""
    if state.phase == Phase.PLAYING and state.dealt(serial):
        state.seats[seat].wants_pass = True
        _finish_if_passed(state, now)


def due_at(state: State) -> float:
    """Return when `tick` next has something to do."""
    if state.phase == Phase.OVER:
        return math.inf
    times = [state.deadline_at]
    times += [s.away_at + state.terms.grace_s for s in state.humans if s.away_at is not None]
    if state.phase == Phase.PLAYING and state.round and state.round.script:
        times.append(state.round.started_at + state.round.script[0].at_s)
    return min(times)


def tick(state: State, now: float) -> None:
    """Do what the passing of time calls for."""
    _follow_script(state, now)
    for number, seat in enumerate(state.seats):
        if seat.away_at is not None and now >= seat.away_at + state.terms.grace_s:
            leave(state, number, now)
    if now < state.deadline_at:
        return
    match state.phase:
        case Phase.WAITING if state.terms.has_stand_ins:
            take_second_seat(state, Seat(), now)
        case Phase.WAITING:
            end(state, Ending.NO_PARTNER, now)
        case Phase.DEALING:
            _enter(state, Phase.DEALING, now)
        case Phase.LOADING:
            for number, seat in enumerate(state.seats):
                if not seat.is_ready:
                    leave(state, number, now)
        case Phase.PLAYING:
            _finish_round(state, now, has_passed=False)


def end(state: State, ending: Ending, now: float) -> None:
    """End the game. A round in play is closed, so that its words and points are kept."""
    if state.phase == Phase.PLAYING:
        _close_round(state, Outcome.MISSED, now)
    if state.phase != Phase.OVER:
        state.phase, state.ending, state.round = Phase.OVER, ending, None


def forget(state: State, seat: int) -> None:
    """Take out of a finished game all that one player typed, and where they were."""
    state.seats[seat].address_hash, state.scored = "", {}
    if state.last_round:
        state.last_round.words = [word for word in state.last_round.words if word.seat != seat]


def _enter(state: State, phase: Phase, now: float) -> None:
    state.phase, state.deadline_at = phase, now + state.terms.loading_s


def _follow_script(state: State, now: float) -> None:
    current, seat = state.round, state.stand_in_seat
    if state.phase != Phase.PLAYING or current is None or seat is None:
        return
    until = min(now, state.deadline_at)
    while current.script and current.started_at + current.script[0].at_s <= until:
        word = current.script.pop(0)
        word.seat = seat
        points.say(state, word)


def _finish_if_passed(state: State, now: float) -> None:
    if state.phase == Phase.PLAYING and all(seat.wants_pass for seat in state.humans):
        _finish_round(state, now, has_passed=True)


def _finish_round(state: State, now: float, *, has_passed: bool) -> None:
    may_pass = has_passed and state.passes_left > 0
    outcome = _close_round(state, Outcome.PASSED if may_pass else Outcome.MISSED, now)
    if outcome == Outcome.PASSED:
        state.passes_left -= 1
    elif outcome == Outcome.MISSED:
        end(state, Ending.NO_MATCH, now)


def _close_round(state: State, without_match: Outcome, now: float) -> Outcome:
    current = state.round
    assert current is not None
    current.outcome = Outcome.MATCHED if current.points else without_match
    current.duration_s = min(now, state.deadline_at) - current.started_at
    current.script = None
    state.round, state.last_round, state.rounds_played = None, current, current.number
    _enter(state, Phase.DEALING, now)
    return current.outcome
