"""When two players have typed the same word."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from apps.core.names import fold, tidy

MAX_WORD_LENGTH = 40
# In shorter words, one letter more or less is usually another word: "harp" and "harpy".
FORGIVES_SLIP_FROM = 6
# And one wrong letter stays so for longer: "lively" and "lovely", "string" and "strong".
FORGIVES_WRONG_LETTER_FROM = 7

_NOT_PLURALS = {"blues", "news"}
_PLURAL_S = re.compile(r"(?<=...)(?<![su])s$")
# What is left of "basses" and "echoes". "House" loses its e too, and so still equals "houses".
_PLURAL_E = re.compile(r"(?:(?<=ss|sh|ch|us)|(?<=..[xzo]))e$")
_NUMBERS = re.compile(r"\d+")


def clean(text: str) -> str:
    """Return text that is fit to show: one line, with nothing invisible in it."""
    return tidy("".join(letter for letter in tidy(text) if letter.isprintable()))


def key(text: str) -> str:
    """Return a word without case, accents, punctuation, spacing, a plural or a leading "the".

    A key is for comparing, never for showing: "The Movies" gives "movy".
    """
    parts = fold(clean(text)).removeprefix("the ").split()
    joined = "".join("n" if part == "and" else part for part in parts)  # "R&B" is "RnB".
    if joined in _NOT_PLURALS:
        return joined
    stem = _PLURAL_E.sub("", _PLURAL_S.sub("", joined))
    return stem[:-2] + "y" if len(stem) > 3 and stem.endswith("ie") else stem


def same(one: str, other: str) -> bool:
    """Are two keys equal, or long and one typo apart? A first letter or a number is no typo."""
    if one == other:
        return True
    length = max(len(one), len(other))
    if length < FORGIVES_SLIP_FROM or one[:1] != other[:1] or OSA.distance(one, other) > 1:
        return False
    has_wrong_letter = len(one) == len(other) and sorted(one) != sorted(other)
    if has_wrong_letter and length < FORGIVES_WRONG_LETTER_FROM:
        return False
    return _NUMBERS.findall(one) == _NUMBERS.findall(other)


@dataclass(frozen=True)
class Reading:
    key: str
    label: str


@dataclass(frozen=True)
class Glossary:
    """What curators have ruled on words. Everything is looked up by key."""

    synonyms: Mapping[str, str] = field(default_factory=dict)  # To the word that it means.
    blocked_words: Set[str] = frozenset()
    blocked_nicknames: Set[str] = frozenset()

    def read(self, text: str) -> Reading | None:
        """Return the word that the text stands for, or None if it is empty or blocked."""
        label = clean(text)
        seen = set()
        while (found := key(label)) and not self._is_blocked(found, label):
            if found in seen or found not in self.synonyms:
                return Reading(found, label)
            seen.add(found)
            label = self.synonyms[found]
        return None

    def allows_nickname(self, nickname: str) -> bool:
        found = key(nickname)
        return found not in self.blocked_nicknames and not self._is_blocked(found, nickname)

    def _is_blocked(self, found: str, text: str) -> bool:
        """A blocked word also blocks the phrases that it is in, but not longer words."""
        blocked = self.blocked_words
        return bool(blocked) and not blocked.isdisjoint([found, *map(key, fold(text).split())])
