"""Reading curators' synonyms and blocks."""

import time
from functools import lru_cache

from apps.game.models import Block, Synonym
from apps.game.readings import Glossary
from apps.game.word_match import key

GLOSSARY_LASTS_S = 5

Rows = tuple[tuple[str, str], ...]


def load_glossary() -> Glossary:
    """Return the same object for as long as the rulings are the same."""
    return _glossary_of(
        tuple(Synonym.objects.values_list("word", "means")),
        tuple(Block.objects.values_list("kind", "text")),
    )


@lru_cache(maxsize=1)
def _glossary_of(synonyms: Rows, blocks: Rows) -> Glossary:
    def texts(wanted: Block.Kind) -> list[str]:
        return [text for kind, text in blocks if kind == wanted]

    return Glossary(
        synonyms={key(word): means for word, means in synonyms},
        blocked_words=texts(Block.Kind.WORD),
        blocked_nicknames=texts(Block.Kind.NICKNAME),
        allowed_words=texts(Block.Kind.ALLOWED),
    )


class RecentGlossary:
    """The one that all of a process's games share, so that a guess needs no query for it."""

    def __init__(self) -> None:
        self._glossary: Glossary | None = None
        self._expires_at = 0.0

    def if_fresh(self) -> Glossary | None:
        return self._glossary if time.monotonic() < self._expires_at else None

    def get(self) -> Glossary:
        if (glossary := self.if_fresh()) is None:
            glossary = self._glossary = load_glossary()
            self._expires_at = time.monotonic() + GLOSSARY_LASTS_S
        return glossary

    def forget(self) -> None:
        self._expires_at = 0


recent_glossary = RecentGlossary()
