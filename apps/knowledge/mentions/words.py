"""Splitting texts into words, and telling names from ordinary words by how often they are used."""

import re
from functools import lru_cache
from typing import NamedTuple

from apps.core.names import fold

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pl", "pt")
# On the Zipf scale: 3 is once in a million words, where the lists end, and 4 is ten times that.
COMMON, VERY_COMMON, GRAMMAR = 4.0, 4.5, 5.7
REMEMBERED = 50_000  # Words.

# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+|[\u0300-\u036f])+")
is_unspaced = re.compile(f"[{_UNSPACED}]").match


class Usage(NamedTuple):
    """How often a word is written, as a name or not."""

    english: float
    most: float  # In the language that uses it most.
    languages: int  # How many list it.

    @property
    def travels(self) -> bool:
        """Famous names are found in most languages."""
        return self.languages >= len(LANGUAGES) / 2

    @property
    def is_english(self) -> bool:
        """An English word, or an everyday English name: Field and Paul, but also Sting and Byrd."""
        return self.english >= COMMON or (self.english > 0 and not self.travels)

    @property
    def is_common(self) -> bool:
        return self.english >= COMMON or self.most >= VERY_COMMON

    @property
    def is_no_name(self) -> bool:
        """A word of one or two languages, such as "Familie", or one like "In" and "The"."""
        return self.most >= GRAMMAR or (self.most >= COMMON and not self.travels)


@lru_cache(REMEMBERED)
def usage(word: str) -> Usage:
    from wordfreq import freq_to_zipf, get_frequency_dict  # Most texts name nobody.

    shares = [get_frequency_dict(code, "small").get(word.casefold()) for code in LANGUAGES]
    zipfs = [round(freq_to_zipf(share), 2) if share else 0 for share in shares]
    return Usage(zipfs[0], max(zipfs), sum(map(bool, zipfs)))


key_of = lru_cache(REMEMBERED)(fold)


def keys_in(text: str) -> list[str]:
    return list(map(key_of, WORD.findall(text)))
