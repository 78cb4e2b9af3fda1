"""What a genre's name says of its place at a church or a grave. Sites add genres of their own."""

import re
from enum import Enum, auto
from functools import lru_cache

from apps.core.names import fold


class Manner(Enum):
    POPULAR = auto()  # Dance, rock and their kin. Taggers and catalogues mix up pop with both.
    SACRED = auto()
    OPEN = auto()  # It has quiet music and loud.


# The first that is found counts: "Christian rock" is rock.
_WORDS = {
    Manner.POPULAR: r"""
        \w*pop | rock\w* | (hard|indie|post|prog|folk|kraut|punk|soft|alt)rock | \w*metal | punk
        | \w*core(?<!score) | grunge | emo | indie | alternative | industrial | schlager
        | \w*dance | dancehall | tanzmusik | party | club | disco | techno | house | trance | edm
        | ele[ck]tro(ni\w+)? | dub(step)? | breakbeat | drum\ ?(and|n)\ ?bass | dnb
        | hip\ ?hop | t?rap | r\ ?(and|n)\ ?b | funk | reggae(ton)? | ska | salsa | samba | polka
    """,
    Manner.SACRED: r"""
        sa[ck]r(ed|al\w*|a|ee) | religi\w+ | liturgi\w+ | devotional | church | kirchenmusik
        | geistlich\w* | gregorian\w* | (plain)?chant | hymns? | chorale? | requiem | cantorial
        | nasheed | sufi | bhajan | kirtan | shomyo
    """,
    Manner.OPEN: r"""
        (neo)?[ck]lass?i\w+ | baroque | renaissance | medieval | early\ music | chamber | opera
        | folk | traditional | jazz | ambient | new\ age
    """,
}
_PATTERNS = {manner: re.compile(rf"\b({words})\b", re.X) for manner, words in _WORDS.items()}


@lru_cache(maxsize=1024)
def manner_of(genre: str | None) -> Manner | None:
    """Return None for no genre, and for a name that says nothing, such as "Other"."""
    name = fold(genre or "")
    return next((manner for manner, words in _PATTERNS.items() if words.search(name)), None)
