"""Keeping games in the database, which alone is the truth about them.

A move is made on a copy of the state, and written only if the row still has the version that was
copied. So no process owns a game, a move in a round is one statement, and nothing waits on a lock
while the rules run.

Saving and loading a state are plain SQL. Every guess queues behind them, and with the ORM building
them, the 95th percentile of `benchmarks.game_load` is many times as long.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from django.db import connection, transaction

from apps.catalog.models import Track
from apps.game import word_match
from apps.game.engine import flow
from apps.game.engine.state import Ending, Phase, State, decode, encode
from apps.game.models import Clip, Game, Guess, Round
from apps.game.signals import round_recorded

T = TypeVar("T")

ABANDONED_AFTER_S = 90  # Past its deadline. Time enough for players to return after a restart.

_SWAP = f"UPDATE {Game._meta.db_table} SET state = %s, version = %s WHERE id = %s AND version = %s"
_LOAD = f"SELECT version, state FROM {Game._meta.db_table} WHERE id = %s"


@dataclass(frozen=True)
class Copy:
    """A game as it was at one version."""

    game_id: int
    version: int
    document: str

    @cached_property
    def state(self) -> State:
        """For reading only. A move gets a state of its own."""
        return decode(self.document)

    def is_behind(self, other: "Copy") -> bool:
        return self.game_id == other.game_id and self.version < other.version

    @classmethod
    def of(cls, game: Game) -> "Copy":
        return cls(game.pk, game.version, game.state)


def load(game_id: int) -> Copy:
    with connection.cursor() as cursor:
        cursor.execute(_LOAD, [game_id])
        if not (row := cursor.fetchone()):
            raise Game.DoesNotExist
    return Copy(game_id, *row)


def rehearse(copy: Copy, move: Callable[[State], T]) -> tuple[Copy, T]:
    """Make a move without saving it. One that changes nothing returns the same copy."""
    state = decode(copy.document)
    result = move(state)
    if (document := encode(state)) == copy.document:
        return copy, result
    return Copy(copy.game_id, copy.version + 1, document), result


def apply(copy: Copy, move: Callable[[State], T]) -> tuple[Copy, T]:
    """Make a move and commit it, on a fresh copy if this one proves to be out of date."""
    while True:
        changed, result = rehearse(copy, move)
        if changed is copy or save(copy, changed):
            return changed, result
        copy = load(copy.game_id)


def end_abandoned(now: float) -> int:
    """End the games that no socket drives any more, and return how many."""

    def end_if_overdue(state: State) -> bool:
        if is_overdue := now > flow.due_at(state) + ABANDONED_AFTER_S:
            flow.end(state, Ending.LEFT, now)
        return is_overdue

    open_games = list(Game.objects.exclude(status=Game.Status.OVER))
    return sum(apply(Copy.of(game), end_if_overdue)[1] for game in open_games)


def save(old: Copy, new: Copy) -> bool:
    """Commit a move that was rehearsed on `old`, unless another has been made since."""
    if _summary(old.state) == _summary(new.state):  # It touches nothing but the document.
        return _swap(new)
    with transaction.atomic():
        if not _swap(new):
            return False
        status, had_stand_in, rounds_played = _summary(new.state)
        Game.objects.filter(pk=new.game_id).update(
            status=status,
            had_stand_in=had_stand_in,
            score=new.state.score,
            pair_score=new.state.pair_score,
        )
        if rounds_played > old.state.rounds_played:
            _record_round(new.game_id, new.state)
    return True


def _swap(new: Copy) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(_SWAP, [new.document, new.version, new.game_id, new.version - 1])
        return cursor.rowcount == 1


def _summary(state: State) -> tuple[Game.Status, bool, int]:
    """What the tables hold of a state, outside its document."""
    statuses = {Phase.WAITING: Game.Status.WAITING, Phase.OVER: Game.Status.OVER}
    status = statuses.get(state.phase, Game.Status.RUNNING)
    return status, state.had_stand_in, state.rounds_played


def _record_round(game_id: int, state: State) -> None:
    played = state.last_round
    assert played is not None
    assert played.outcome is not None
    dealt = played.deal
    has_clip = Clip.objects.filter(pk=dealt.clip_id).exists()
    if not has_clip and not Track.objects.filter(pk=dealt.track_id).exists():
        return
    recorded = Round.objects.create(
        game_id=game_id,
        number=played.number,
        track_id=dealt.track_id,
        clip_id=dealt.clip_id if has_clip else None,
        offset_s=dealt.offset_s,
        duration_s=played.duration_s,
        partner=played.partner,
        outcome=played.outcome,
        points=played.points,
    )
    Guess.objects.bulk_create(
        Guess(
            round_id=recorded.pk,
            player_id=state.seats[word.seat].player_id,
            address_hash=state.seats[word.seat].address_hash,
            category=word.category.value,
            text=word.text,
            key=word_match.key(word.text),
            at_s=word.at_s,
            points=word.points,
        )
        for word in played.words
        if word.is_human
    )
    round_recorded.send(Round, track_id=dealt.track_id)
