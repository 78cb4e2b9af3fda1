"""Broad families of genre: enough to tell a lutenist from the metal band of the same name."""

import re
from collections.abc import Iterable
from functools import lru_cache

from apps.core.names import fold

CLASSICAL = "classical"

_WORDS = {
    CLASSICAL: r"(?:classical|baroque|medieval|renaissance|romantic|impressionist|minimalist|"
    r"chamber|choral|early|sacred|opera|operetta|symphony)(?! (?:pop|rock|metal|folk))",
    "jazz": r"jazz|swing|\w*bop|ragtime|big band|dixieland|blues(?! rock)",
    "folk": r"folk|country|bluegrass|celtic|traditional|world|americana|fado|flamenco",
    "rock": r"rock\w*|\w*metal\w*|\w*punk|grunge|\w*core|emo|shoegaz\w+|new wave|britpop|doom",
    "pop": r"\w*pop|soul|disco|funk|rhythm and blues|r and b|chanson|schlager|new wave",
    "electronic": r"electr\w+|techno|house|trance|ambient|synth\w*|downtempo|trip hop|dubstep|"
    r"drum and bass|idm|intelligent dance|krautrock",
    "hip hop": r"hip hop|rap|grime",
    "reggae": r"reggae|ska|dub|dancehall",
}
_FAMILIES = {family: re.compile(rf"\b(?:{words})\b") for family, words in _WORDS.items()}
# One catalogue files under the first what another files under the second.
_NEIGHBOURS = [
    {"pop", "rock"},
    {"pop", "electronic"},
    {"pop", "hip hop"},
    {"pop", "folk"},
    {"pop", "jazz"},
    {"pop", "reggae"},
    {"rock", "folk"},
    {CLASSICAL, "jazz"},
    {CLASSICAL, "folk"},
]


@lru_cache(10_000)
def families_of(genre: str) -> frozenset[str]:
    text = fold(genre)
    return frozenset(family for family, words in _FAMILIES.items() if words.search(text))


def families_in(genres: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(families_of, genres))


def are_at_odds(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Both are known, and have nothing in common or close."""
    return bool(ours and theirs) and not any(
        one == other or {one, other} in _NEIGHBOURS for one in ours for other in theirs
    )
