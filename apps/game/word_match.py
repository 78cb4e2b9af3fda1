"""When two players have typed the same word."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from apps.core.names import fold, tidy

MAX_WORD_LENGTH = 40
# In shorter words, one letter more or less is usually another word: "harp" and "harpy".
FORGIVES_SLIP_FROM = 6
# And one wrong letter stays so for longer: "lively" and "lovely", "string" and "strong".
FORGIVES_WRONG_LETTER_FROM = 7

HAN, HIRAGANA, KATAKANA = "\u3400-\u9fff", "ぁ-ゖ", "ァ-ヺ"  # Ranges, for patterns.

_NOT_PLURALS = {"blues", "news"}
_PLURAL_S = re.compile(r"(?<=...)(?<![su])s$")
# What is left of "basses" and "echoes". "House" loses its e too, and so still equals "houses".
_PLURAL_E = re.compile(r"(?:(?<=ss|sh|ch|us)|(?<=..[xzo]))e$")
_NEVER_TYPOS = re.compile(rf"\d+|[{HAN}]")  # One Chinese character is as much as a word.
_WIDE_PUNCTUATION = re.compile("[、。〈-】〔-〟・]")
# Japanese is typed in hiragana, and stays so unless the player converts it.
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


def clean(text: str) -> str:
    """Return text that is fit to show: one line, with nothing invisible in it."""
    return tidy("".join(letter for letter in tidy(text) if letter.isprintable()))


def key(text: str) -> str:
    """Return a word without case, accents, punctuation, spacing, a plural or a leading "the".

    A key is for comparing, never for showing: "The Movies" gives "movy".
    """
    return key_of_parts(plain(text).split())


def plain(text: str) -> str:
    """Return it without case, accents or punctuation."""
    folded = fold(clean(text))
    return _WIDE_PUNCTUATION.sub(" ", folded).strip() or folded


def key_of_parts(parts: Sequence[str]) -> str:
    """Return the key of a phrase, given as its plain words."""
    if len(parts) > 1 and parts[0] == "the":
        parts = parts[1:]
    joined = "".join("n" if part == "and" else part for part in parts)  # "R&B" is "RnB".
    joined = joined.translate(_TO_HIRAGANA)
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
    return _NEVER_TYPOS.findall(one) == _NEVER_TYPOS.findall(other)


class Keys:
    """A set of keys, in which a typo of one can be looked up."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._all = set(filter(None, keys))
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for one in sorted(self._all):
            self._by_initial[one[0]].append(one)

    def __contains__(self, found: str) -> bool:
        return found in self._all

    def __bool__(self) -> bool:
        return bool(self._all)

    def matching(self, found: str) -> str | None:
        """Return the key that the game would match with this one."""
        if found in self._all:
            return found
        if len(found) < FORGIVES_SLIP_FROM - 1:
            return None
        rivals = self._by_initial.get(found[0], [])
        near = process.extract(found, rivals, scorer=OSA.distance, score_cutoff=1, limit=None)
        return next((one for one, *_ in near if same(one, found)), None)
