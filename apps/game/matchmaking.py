"""Finding a player their game."""

from datetime import timedelta
from random import Random

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy

from apps.core.exceptions import ExpectedError
from apps.core.identity import current_identity
from apps.game import jobs, store
from apps.game.engine import flow
from apps.game.engine.state import Phase, Seat, State, Terms, encode
from apps.game.models import Game, Lobby, Player, Variant
from apps.game.store import Copy

MAX_GAMES_PER_HOUR = 120  # For one player.


def latest_game(player_id: int, lobby_id: int) -> Copy | None:
    game = Game.objects.filter(players=player_id, lobby=lobby_id).order_by("pk").last()
    return Copy.of(game) if game else None


def game_in_play(player_id: int, lobby_id: int) -> Copy | None:
    copy = latest_game(player_id, lobby_id)
    if copy is None or copy.state.phase == Phase.OVER:
        return None
    return copy if copy.state.seats[copy.state.seat_of(player_id)].is_human else None


@transaction.atomic
def join(player_id: int, lobby_id: int, address_hash: str, now: float, random: Random) -> Copy:
    """Return the game that the player is in, or seat them with someone who waits, or let them wait.

    The lobby's row is locked, so that two who arrive together meet.
    """
    lobby = Lobby.objects.select_for_update(no_key=True).filter(pk=lobby_id, is_open=True).first()
    if copy := game_in_play(player_id, lobby_id):
        return copy
    if lobby is None or not current_identity().has_game:
        raise ExpectedError(gettext_lazy("This lobby has closed."))
    if (player := Player.objects.filter(pk=player_id).first()) is None:
        raise ExpectedError(gettext_lazy("Your games were erased. Reload the page."))
    recent = player.games.filter(created_at__gt=timezone.now() - timedelta(hours=1))
    if recent.count() >= MAX_GAMES_PER_HOUR:
        raise ExpectedError(gettext_lazy("That is a lot of games. Please come back in an hour."))

    always_counts = lobby.is_supervised or player.user_id is not None
    seat = Seat(player_id, "" if always_counts else address_hash)
    copy = _join_waiting(lobby, seat, now, random) or _open_game(lobby, seat, now)
    Game.players.through.objects.create(game_id=copy.game_id, player_id=player_id)
    return copy


def _join_waiting(lobby: Lobby, seat: Seat, now: float, random: Random) -> Copy | None:
    def sit(state: State) -> bool:
        # A game that is overdue has lost its socket, or would have had a stand-in by now.
        if is_free := state.phase == Phase.WAITING and now < state.deadline_at:
            flow.take_second_seat(state, seat, now)
        return is_free

    waiting = list(lobby.games.filter(status=Game.Status.WAITING, variant=lobby.variant))
    random.shuffle(waiting)
    for game in waiting:
        copy, is_seated = store.apply(Copy.of(game), sit)
        if is_seated:
            return copy
    return None


def _open_game(lobby: Lobby, seat: Seat, now: float) -> Copy:
    terms = Terms(
        is_control=lobby.variant == Variant.CONTROL,
        has_stand_ins=lobby.has_stand_ins,
        round_s=settings.GAME_ROUND_S,
        lobby_s=settings.GAME_LOBBY_S,
        grace_s=settings.GAME_GRACE_S,
    )
    state = encode(flow.new_game(terms, seat, now))
    jobs.restock_clips.enqueue(delay_s=jobs.RESTOCK_DELAY_S)
    return Copy.of(Game.objects.create(lobby=lobby, variant=lobby.variant, state=state))
