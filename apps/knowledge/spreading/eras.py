"""From an architectural style to its era, and from an era to its music."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from apps.core.names import fold


class Period(NamedTuple):
    name: str
    first_year: int
    last_year: int
    styles: tuple[str, ...]
    genres: tuple[str, ...]


REMEMBERED = 20_000  # Styles and genres.

_SEPARATOR = re.compile(r"[,;/|+]| and (?![Cc]rafts)")
_REVIVED = re.compile(r"\b(?:neo|revival)")
_FILLER = re.compile(r"\b(?:in music|music|composers|musicians|(?<!classical )period)\b")


def style_key(style: str) -> str:
    """Return one key for "Neo-Gothic" and "neogothic"."""
    return re.sub(r"\b(neo|post) ", r"\1", fold(style))


def genre_key(genre: str) -> str:
    """Return one key for "Romantic music", "Romantic-era composers" and "Romanticism"."""
    text = re.sub(r"\bera\b", "period", fold(genre))
    text = text.replace("romanticism", "romantic").replace("classicism", "classical period")
    return " ".join(re.sub(r"ism\b", "ist", _FILLER.sub("", text)).split())


class Eras:
    def __init__(self, periods: Iterable[Period]) -> None:
        self.periods = sorted(periods)
        styles = [(style_key(s), s, period) for period in self.periods for s in period.styles]
        self._styles = sorted(styles, key=lambda entry: -len(entry[0]))
        self.of_style = lru_cache(REMEMBERED)(self._of_style)
        self.of_genre = lru_cache(REMEMBERED)(self._of_genre)
        self._genres: dict[str, list[tuple[str, Period]]] = {}
        for period in self.periods:
            for genre in period.genres:
                self._genres.setdefault(genre_key(genre), []).append((genre, period))

    def _of_style(self, text: str) -> list[tuple[str, Period]]:
        """Return each style that a text names, with its era.

        The longest name wins, and a revival is never taken for the style that it revives.
        """
        found = []
        for part in map(style_key, _SEPARATOR.split(text)):
            revived = bool(_REVIVED.search(part))
            for key, style, period in self._styles:
                if f" {key} " in f" {part} " and (not revived or _REVIVED.search(key)):
                    found.append((style, period))
                    break
        return found

    def _of_genre(self, text: str) -> list[tuple[str, Period]]:
        """Return our name for a genre, with each of its eras.

        The whole name must match, since Baroque pop is not Baroque music. Only a class of people
        may have words in front, as in "German Baroque composers".
        """
        words = genre_key(text).split()
        of_people = text.endswith(("composers", "musicians")) and not _REVIVED.search(fold(text))
        for start in range(len(words) if of_people else 1):
            if found := self._genres.get(" ".join(words[start:])):
                return found
        return []
