"""The best games in the public lobby."""

from dataclasses import dataclass
from datetime import datetime

from apps.game.models import Game, Player, Variant
from apps.game.models.play import PUBLIC_SLUG
from apps.game.word_match import Glossary

PLACES = 10
GAMES_READ = 200


@dataclass(frozen=True)
class Entry:
    names: str
    score: int
    player_ids: frozenset[int]


def best_teams(glossary: Glossary, *, with_stand_in: bool, since: datetime | None) -> list[Entry]:
    """Return each team's best game. A bot knows the answers, so its games are ranked apart."""
    games = Game.objects.filter(
        lobby__slug=PUBLIC_SLUG, variant=Variant.FULL, had_stand_in=with_stand_in, score__gt=0
    ).exclude(players__is_retracted=True)
    if since:
        games = games.filter(created_at__gte=since)
    best = games.defer("state").order_by("-score", "pk").prefetch_related("players")
    entries: dict[frozenset[int], Entry] = {}
    for game in best[:GAMES_READ]:
        team = frozenset(player.pk for player in game.players.all())
        names = " & ".join(sorted(_name(player, glossary) for player in game.players.all()))
        entries.setdefault(team, Entry(names, game.score, team))
    return list(entries.values())[:PLACES]


def _name(player: Player, glossary: Glossary) -> str:
    is_shown = player.nickname and glossary.allows_nickname(player.nickname)
    return player.nickname if is_shown else "Guest"
