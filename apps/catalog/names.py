"""Comparing names as people mean them."""

import re
import unicodedata


def fold(name: str) -> str:
    """Return the name without case, accents or punctuation: "St. Émile's" gives "st emiles"."""
    text = name.casefold()
    if not text.isascii():
        # Only Latin, Greek and Cyrillic accents go: in other scripts a mark makes another word.
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(_PUNCTUATION.sub(" ", text.translate(_LETTERS)).split()) or text.strip()


def tidy(text: str) -> str:
    """Return one line of text with single spaces and composed accents."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


_ACCENTS = re.compile("[\u0300-\u036f]")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~¡«·»¿\u2010-\u2027]")
_LETTERS = str.maketrans(
    {"'": "", "’": "", "&": " and ", "æ": "ae", "đ": "d", "ı": "i", "ł": "l", "ø": "o", "œ": "oe"}
)


def slug_of(name: str, item_id: int) -> str:
    """Return "st-thomas-church-7". The id finds the item, so a printed sign outlives a renaming."""
    return "-".join([*re.findall("[a-z0-9]+", fold(name))[:8], str(item_id)])
