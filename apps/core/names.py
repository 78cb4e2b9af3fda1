"""Comparing names as people mean them, and writing them in addresses and messages."""

import re
import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import OSA


def fold(name: str) -> str:
    """Return the name without case, accents or punctuation: "St. Émile's" gives "st emiles"."""
    text = unaccented(name)
    return " ".join(_PUNCTUATION.sub(" ", text.translate(_LETTERS)).split()) or text.strip()


def unaccented(text: str) -> str:
    """Return it in lower case, with plain forms of full-width and raised letters and digits."""
    if (text := text.casefold()).isascii():
        return text
    # Only Latin, Greek and Cyrillic accents go: in other scripts a mark makes another word.
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def tidy(text: str) -> str:
    """Return one line of text with single spaces and composed accents."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def resemble(name: str, other: str) -> bool:
    """Is one folded name the other, but for added words, their order, spaces or a typo?"""
    if name.replace(" ", "") == other.replace(" ", ""):
        return True
    few, many = sorted([name.split(), other.split()], key=len)
    return 3 * len(few) >= len(many) and all(
        word in many or any(_is_typo(word, one) for one in many) for word in few
    )


def _is_typo(word: str, other: str) -> bool:
    return len(word) > 4 and word.isalpha() and OSA.distance(word, other, score_cutoff=1) <= 1


_ACCENTS = re.compile("[\u0300-\u036f]")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~¡«·»¿\u2010-\u2027]")
_LETTERS = str.maketrans(
    {"'": "", "’": "", "&": " and ", "æ": "ae", "đ": "d", "ı": "i", "ł": "l", "ø": "o", "œ": "oe"}
)


def slug_of(name: str, item_id: int) -> str:
    """Return "st-thomas-church-7". The id finds the item, so a printed sign outlives a renaming."""
    return "-".join([*re.findall("[a-z0-9]+", fold(name))[:8], str(item_id)])


def some_of(items: Sequence[object], limit: int = 20) -> str:
    """Name the first few, and count the rest."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + more
