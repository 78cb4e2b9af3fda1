"""Reading curators' synonyms and blocks."""

import time
from functools import lru_cache

from apps.game.models import Block, Synonym
from apps.game.word_match import Glossary, key

GLOSSARY_LASTS_S = 5


def load_glossary() -> Glossary:
    blocks = list(Block.objects.values_list("kind", "text"))
    return Glossary(
        synonyms={key(word): means for word, means in Synonym.objects.values_list("word", "means")},
        blocked_words={key(text) for kind, text in blocks if kind == Block.Kind.WORD},
        blocked_nicknames={key(text) for kind, text in blocks if kind == Block.Kind.NICKNAME},
    )


def recent_glossary() -> Glossary:
    """Return one that is at most a few seconds old, and shared by all of this process's games."""
    return _glossary(int(time.monotonic() / GLOSSARY_LASTS_S))


def forget_glossary() -> None:
    _glossary.cache_clear()


@lru_cache(maxsize=1)
def _glossary(period: int) -> Glossary:
    return load_glossary()
