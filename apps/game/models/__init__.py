from apps.game.models.play import Clip, Game, Guess, Lobby, Player, Round, Variant
from apps.game.models.words import Block, Recount, Synonym, TrackWord

__all__ = [
    "Block",
    "Clip",
    "Game",
    "Guess",
    "Lobby",
    "Player",
    "Recount",
    "Round",
    "Synonym",
    "TrackWord",
    "Variant",
]
