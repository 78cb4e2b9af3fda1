"""The best games in a lobby."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import F
from django.utils.translation import gettext

from apps.game.models import Lobby, Player
from apps.game.readings import Glossary

PLACES = 10
GAMES_READ = 200


@dataclass(frozen=True)
class Entry:
    names: str
    score: int
    player_ids: frozenset[int]


def best_teams(
    lobby: Lobby, glossary: Glossary, *, with_stand_in: bool, since: datetime | None
) -> list[Entry]:
    """Return each team's best game. A bot knows the answers, so its points are ranked apart.

    A game in which one of two players went on to score with a stand-in is in both lists.
    """
    games = lobby.games.filter(variant=lobby.variant).exclude(players__is_retracted=True)
    if with_stand_in:
        games, column = games.filter(score__gt=F("pair_score")), "score"
    else:
        games, column = games.filter(pair_score__gt=0), "pair_score"
    if since:
        games = games.filter(created_at__gte=since)
    best = games.defer("state").order_by(f"-{column}", "pk").prefetch_related("players")
    entries: dict[frozenset[int], Entry] = {}
    for game in best[:GAMES_READ]:
        team = frozenset(player.pk for player in game.players.all())
        names = " & ".join(sorted(_name(player, glossary) for player in game.players.all()))
        entries.setdefault(team, Entry(names, getattr(game, column), team))
    return list(entries.values())[:PLACES]


def _name(player: Player, glossary: Glossary) -> str:
    is_shown = player.nickname and glossary.allows_nickname(player.nickname)
    return player.nickname if is_shown else gettext("Guest")
