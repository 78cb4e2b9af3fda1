"""Finding blocked words in what players type, and the list that every site starts with."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from apps.game.translations import translations
from apps.game.word_match import (
    HAN,
    HIRAGANA,
    KATAKANA,
    MAX_WORD_LENGTH,
    Keys,
    clean,
    key,
    key_of_parts,
    plain,
)

LANGUAGES = ("english", "german", "french", "spanish", "italian", "polish", "japanese", "chinese")
CORRECTIONS = Path(__file__).with_name("data") / "blocklist.toml"

# Chinese and Japanese have no spaces, so a word may begin at any character but within katakana.
_UNSPACED = f"{HAN}{HIRAGANA}\u2600-\u27bf\U0001f300-\U0001faff"
_PART = re.compile(rf"[{_UNSPACED}]|[{KATAKANA}ー]+|\d0s\b|\d+|[^{_UNSPACED}{KATAKANA}\d\s]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD_WITH_SIGNS = re.compile(r"[\w@$!]*[A-Za-z][\w@$!]*")
_SIGNS_AS_LETTERS = str.maketrans("013457@$!", "oieastasi")
_NUMBERS = re.compile(r"\d+s")  # "80s" and "45s".
_SPEAKABLE = re.compile(r"[a-z]*[aeiouy][a-z]*")
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")
_SPELT_PLAINLY = re.compile(r"[\w '・-]+|\W")
_CONTACT = re.compile(r"://|\bwww\.|\w\.(com|net|org)\b|\w@\w+\.\w|(\d[ -]?){9}", re.IGNORECASE)


def has_contact(text: str) -> bool:
    """Does it hold a web address, an email address or a phone number?"""
    return bool(_CONTACT.search(text))


class Run(NamedTuple):
    """Neighbouring parts of a text, read as one word."""

    start: int
    stop: int
    key: str
    is_several_words: bool  # Each could be a word in its own right, and the text has more.

    def holds(self, other: "Run") -> bool:
        return self.start <= other.start and other.stop <= self.stop

    def straddles(self, other: "Run") -> bool:
        return self.start < other.start < self.stop or self.start < other.stop < self.stop


class Blocklist:
    """Blocks a word or a phrase in any text that holds it, but not within a longer word.

    It sees through all that the game forgives in a match, and through "Word99", "MrWord", "w0rd"
    and "wooord". What is allowed excuses any block within it.
    """

    def __init__(self, blocked: Iterable[str], allowed: Iterable[str] = ()) -> None:
        self._blocked, self._allowed = Keys(map(key, blocked)), set(map(key, allowed))

    def blocks(self, text: str, unless_allowed_by: "Blocklist | None" = None) -> bool:
        if not self._blocked:
            return False
        excuses = [self._allowed, unless_allowed_by._allowed if unless_allowed_by else set()]
        for runs in _runs_of(text):
            allowed = [run for run in runs if any(run.key in keys for keys in excuses)]
            if any(not any(run.holds(hit) for run in allowed) for hit in self._hits(runs)):
                return True
        return False

    def _hits(self, runs: list[Run]) -> Iterator[Run]:
        return (run for run in runs if self._blocked.matching(run.key))


class DefaultBlocklist(Blocklist):
    """So long a list that innocent words side by side would spell some of it: "La mer de…"."""

    def __init__(
        self,
        blocked: Sequence[str],
        allowed: Iterable[str],
        stems: Iterable[str],
        neighbours: Iterable[str],
    ) -> None:
        """`stems` are blocked even within a word. `neighbours` lend no block a character."""
        super().__init__(blocked, allowed)
        self._phrases = {key(text) for text in blocked if " " in plain(text)}
        self._stems, self._neighbours = tuple(stems), set(map(key, neighbours))

    def _hits(self, runs: list[Run]) -> Iterator[Run]:
        neighbours = [run for run in runs if run.key in self._neighbours]
        for run in filter(self._is_listed, runs):
            if not any(neighbour.straddles(run) for neighbour in neighbours):
                yield run

    def _is_listed(self, run: Run) -> bool:
        if run.is_several_words:
            return run.key in self._phrases
        has_stem = run.stop == run.start + 1 and any(stem in run.key for stem in self._stems)
        return has_stem or self._blocked.matching(run.key) is not None


@cache
def default_blocklist() -> Blocklist:
    from glin_profanity.data.dictionary import dictionary

    table = tomllib.loads(CORRECTIONS.read_text(encoding="utf-8"))
    ordinary, names, typos, neighbours, more, stems = (
        [word.replace("+", " ") for word in table[name].split()]
        for name in ("ordinary", "names", "not_typos", "neighbours", "more", "stems")
    )
    listed = (word for language in LANGUAGES for word in dictionary.get_words(language))
    # Without its sign, "$hit" would be "hit". And one or two letters are somebody's initials.
    usable = (w for w in listed if _SPELT_PLAINLY.fullmatch(w) and (len(w) > 2 or not w.isascii()))
    harmless = set(map(key, ordinary))
    blocked = [word for word in [*usable, *more] if key(word) not in harmless]
    allowed = [*ordinary, *names, *typos, *translations().english]
    return DefaultBlocklist(blocked, allowed, stems, neighbours)


@lru_cache(maxsize=16)  # Each list in turn asks about the same text.
def _runs_of(text: str) -> list[list[Run]]:
    """Return, for each way to read the text, every run of its parts."""
    spaced = _HUMP.sub(" ", text := clean(text))
    spelt = _WORD_WITH_SIGNS.sub(lambda word: _as_letters(word[0]), text)
    written = {plain(spaced), plain(_HUMP.sub(" ", spelt))}
    written |= {_STRETCHED.sub(times, one) for one in written for times in (r"\1", r"\1\1")}
    return [list(_runs(_PART.findall(one))) for one in written]


def _as_letters(word: str) -> str:
    return word if _NUMBERS.fullmatch(word) else word.rstrip("!").translate(_SIGNS_AS_LETTERS)


def _runs(parts: list[str]) -> Iterator[Run]:
    for start in range(len(parts)):
        for stop in range(start + 1, len(parts) + 1):
            if len(found := key_of_parts(run := parts[start:stop])) > MAX_WORD_LENGTH:
                break
            is_several = 1 < len(run) < len(parts) and all(map(_SPEAKABLE.fullmatch, run))
            yield Run(start, stop, found, is_several)
