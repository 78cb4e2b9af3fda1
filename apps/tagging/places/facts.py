"""What is known of a place, and the pieces in which the text model reads it."""

import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from apps.core.names import tidy

MAX_CHARACTERS = 5000  # Of one text. The word list reads on to the end.
PASSAGE_CHARACTERS = 300
# A full stop after one or two letters is taken for an abbreviation's or an ordinal's.
_SENTENCE_END = re.compile(r"\s(?<=[^.\s]{3}[.!?]\s)|(?<=[\u3002\uff01\uff1f\u061f\u0964])|\n")


class Facts(NamedTuple):
    name: str
    kind: str = ""
    style: str = ""
    description: str = ""
    year: int | None = None
    graph_types: str = ""

    @property
    def kinds(self) -> str:
        """Its own kind and the graph's, one to a line."""
        return re.sub("[;,]", "\n", f"{self.kind},{self.graph_types}".replace("_", " ")).strip()

    @property
    def texts(self) -> tuple[str, str, str, str]:
        return self.name, self.kinds, self.style, self.description


class Verdict(NamedTuple):
    sensitivity: str
    cues: list[str]  # The words that led to it.
    grief: float = 0  # How far the text model's score for remembrance is past what is needed.


def passages(text: str) -> list[str]:
    """Split a text into sentences, so that a long one is read whole and none drowns in the rest."""
    sentences = filter(None, map(tidy, _SENTENCE_END.split(text[:MAX_CHARACTERS])))
    return [
        part
        for sentence in sentences
        for part in ([sentence] if len(sentence) <= PASSAGE_CHARACTERS else _parts(sentence))
    ]


def passages_of(places: Iterable[Facts]) -> list[str]:
    """Return the distinct passages that need a vector."""
    texts = dict.fromkeys(text for place in places for text in place.texts)
    return list(dict.fromkeys(passage.lower() for text in texts for passage in passages(text)))


def _parts(sentence: str) -> list[str]:
    count = len(sentence) // PASSAGE_CHARACTERS + 1
    return textwrap.wrap(sentence, len(sentence) // count + 20)
