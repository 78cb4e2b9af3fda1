"""What a typed text stands for, after blocks, synonyms and translation."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

from apps.game.blocklist import Blocklist, default_blocklist, has_contact
from apps.game.translations import translations
from apps.game.word_match import MAX_WORD_LENGTH, clean, key

TEXTS_REMEMBERED = 20_000
LONGEST_TEXT = 2 * MAX_WORD_LENGTH  # A search may ask about anything.


@dataclass(frozen=True)
class Reading:
    key: str  # The same in every language.
    label: str


class Glossary:
    """What curators have ruled on words, which outranks the default blocks and translations."""

    def __init__(
        self,
        synonyms: Mapping[str, str] | None = None,
        blocked_words: Collection[str] = (),
        blocked_nicknames: Collection[str] = (),
        allowed_words: Collection[str] = (),
    ) -> None:
        """`synonyms` lead from a key to the word that it means."""
        self.synonyms = synonyms or {}
        ruled_out = set(map(key, blocked_words))
        self._words = Blocklist(
            blocked_words, [word for word in allowed_words if key(word) not in ruled_out]
        )
        self._nicknames = Blocklist(blocked_nicknames)
        self._default, self._translations = default_blocklist(), translations()
        self._read = lru_cache(TEXTS_REMEMBERED)(self._read_afresh)

    def read(self, text: str, names: Collection[str] = ()) -> Reading | None:
        """Return the word that the text stands for, or None if it is empty or blocked.

        `names` are a track's title and musicians. Only a curator can block those.
        """
        if len(text) > LONGEST_TEXT:
            return None
        if (reading := self._read(text)) or not names:
            return reading
        is_name = key(text) in filter(None, map(key, names)) and not self._words.blocks(text)
        return Reading(key(text), clean(text)) if is_name else None

    def allows_nickname(self, nickname: str) -> bool:
        is_blocked = self._nicknames.blocks(nickname) or self._is_blocked(nickname)
        return not is_blocked and not has_contact(nickname)

    def _read_afresh(self, text: str) -> Reading | None:
        label = clean(text)
        seen = set()
        while (own_key := key(label)) and not self._is_blocked(label):
            english = self._translations.in_english(label)
            ruled = own_key if own_key in self.synonyms else key(english)
            if ruled not in self.synonyms or ruled in seen:
                is_blocked = english != label and self._words.blocks(english)
                return None if is_blocked else Reading(key(english), label)
            seen.add(ruled)
            label = self.synonyms[ruled]
        return None

    def _is_blocked(self, text: str) -> bool:
        return self._words.blocks(text) or self._default.blocks(text, self._words)
