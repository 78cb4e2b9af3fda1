"""Finding blocked words in what players type, and the list that every site starts with."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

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

Span = tuple[int, int]  # The first part, and the one after the last.

# Chinese and Japanese have no spaces, so a word may begin at any character but within katakana.
_UNSPACED = f"{HAN}{HIRAGANA}\u2600-\u27bf\U0001f300-\U0001faff"
_PART = re.compile(rf"[{_UNSPACED}]|[{KATAKANA}ー]+|\d+|[^{_UNSPACED}{KATAKANA}\d\s]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD_WITH_SIGNS = re.compile(r"[\w@$!]*[A-Za-z][\w@$!]*")
_SIGNS_AS_LETTERS = str.maketrans("013457@$!", "oieastasi")
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")
_SPELT_PLAINLY = re.compile(r"[\w '・-]+|\W")


class Blocklist:
    """Blocks a word or a phrase in any text that holds it, but not within a longer word.

    It sees through all that the game forgives in a match, and through "Word99", "MrWord", "w0rd"
    and "wooord". What is allowed excuses any block within it.
    """

    def __init__(
        self, blocked: Iterable[str], allowed: Iterable[str] = (), stems: Iterable[str] = ()
    ) -> None:
        """`stems` are blocked even within a word."""
        self._blocked, self._allowed = Keys(map(key, blocked)), set(map(key, allowed))
        self._stems = tuple(stems)

    def blocks(self, text: str, unless_allowed_by: "Blocklist | None" = None) -> bool:
        if not self._blocked:
            return False
        excuses = [self._allowed, unless_allowed_by._allowed if unless_allowed_by else set()]
        for runs in _runs_of(text):
            allowed = [span for span, found in runs if any(found in keys for keys in excuses)]
            for (start, stop), found in runs:
                is_hit = self._blocked.matching(found) or (
                    stop == start + 1 and any(stem in found for stem in self._stems)
                )
                if is_hit and not any(first <= start and stop <= last for first, last in allowed):
                    return True
        return False


@cache
def default_blocklist() -> Blocklist:
    from glin_profanity.data.dictionary import dictionary

    table = tomllib.loads(CORRECTIONS.read_text(encoding="utf-8"))
    ordinary, names, typos, more, stems = (
        [word.replace("+", " ") for word in table[name].split()]
        for name in ("ordinary", "names", "not_typos", "more", "stems")
    )
    listed = (word for language in LANGUAGES for word in dictionary.get_words(language))
    # Without its sign, "$hit" would be "hit". And one or two letters are somebody's initials.
    usable = (w for w in listed if _SPELT_PLAINLY.fullmatch(w) and (len(w) > 2 or not w.isascii()))
    harmless = set(map(key, ordinary))
    blocked = [word for word in [*usable, *more] if key(word) not in harmless]
    return Blocklist(blocked, [*ordinary, *names, *typos, *translations().english], stems)


@lru_cache(maxsize=16)  # Each list in turn asks about the same text.
def _runs_of(text: str) -> list[list[tuple[Span, str]]]:
    """Return, for each way to read the text, the key of every run of its parts."""
    spaced = _HUMP.sub(" ", text := clean(text))
    spelt = _WORD_WITH_SIGNS.sub(lambda word: _as_letters(word[0]), text)
    written = {plain(spaced), plain(_HUMP.sub(" ", spelt))}
    written |= {_STRETCHED.sub(times, one) for one in written for times in (r"\1", r"\1\1")}
    return [list(_runs(_PART.findall(one))) for one in written]


def _as_letters(word: str) -> str:
    return word.rstrip("!").translate(_SIGNS_AS_LETTERS)


def _runs(parts: list[str]) -> Iterator[tuple[Span, str]]:
    for start in range(len(parts)):
        for stop in range(start + 1, len(parts) + 1):
            if len(found := key_of_parts(parts[start:stop])) > MAX_WORD_LENGTH:
                break
            yield (start, stop), found
