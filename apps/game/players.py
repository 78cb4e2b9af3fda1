"""Who is playing. A guest is a browser's session, and a user is the same player everywhere."""

from datetime import timedelta

from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext

from apps.core.exceptions import ExpectedError
from apps.core.identity import current_identity
from apps.core.throttles import PARTY, address_hash_of
from apps.game.models import Lobby, Player

SESSION_KEY = "player"
INVITATION_KEY = "invitation"
MAX_NEW_PLAYERS_PER_HOUR = 3 * PARTY  # From one address.


def player_id_in(session: SessionBase, lobby: Lobby | None = None) -> int:
    """Return 0, which is nobody's id, for a browser that has not enrolled or been invited."""
    if lobby and lobby.is_private:
        lobby_id, player_id = session.get(INVITATION_KEY, (0, 0))
        return player_id if lobby_id == lobby.pk else 0
    return session.get(SESSION_KEY, 0)


def invite(session: SessionBase, lobby: Lobby, player_id: int) -> None:
    """Admit a browser to one private lobby, as a player apart from its public one."""
    session[INVITATION_KEY] = [lobby.pk, player_id]


def end_invitation(session: SessionBase) -> None:
    session.pop(INVITATION_KEY, None)


def player_of(request: HttpRequest) -> Player | None:
    if request.user.is_authenticated:
        return Player.objects.filter(user=request.user).first()
    return Player.objects.filter(pk=player_id_in(request.session)).first()


def enrol(request: HttpRequest, nickname: str) -> Player:
    """Make this browser a player, unless it is one, and set its nickname."""
    player = player_of(request) or _new_player(request)
    if player.nickname != nickname:
        player.nickname = nickname
        player.save(update_fields=["nickname"])
    request.session[SESSION_KEY] = player.pk
    return player


def admit(session: SessionBase, slug: str) -> tuple[int, int] | None:
    """Return the ids of a socket's player and lobby, if it has both and the game is on."""
    if not current_identity().has_game:
        return None
    lobby = Lobby.objects.filter(slug=slug).first()
    player = Player.objects.filter(pk=player_id_in(session, lobby)).first()
    return (player.pk, lobby.pk) if player and lobby else None


def _new_player(request: HttpRequest) -> Player:
    address_hash = address_hash_of(request)
    if request.user.is_authenticated:
        # Someone who signs in stays the player that they were, or they could agree with themself.
        guest = Player.objects.filter(pk=player_id_in(request.session), user=None)
        guest.update(user=request.user)
        defaults = {"address_hash": address_hash}
        return Player.objects.get_or_create(user=request.user, defaults=defaults)[0]
    recent = Player.objects.filter(
        address_hash=address_hash, created_at__gt=timezone.now() - timedelta(hours=1)
    )
    if recent.count() >= MAX_NEW_PLAYERS_PER_HOUR:
        raise ExpectedError(
            gettext("Your network has too many new players. Please come back in an hour.")
        )
    return Player.objects.create(address_hash=address_hash)
