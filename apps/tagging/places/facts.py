"""What is known of a place: the pieces that the text model reads, and the words found in it."""

import re
import textwrap
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from apps.core.names import fold, tidy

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
    translations: tuple[tuple[str, str], ...] = ()  # A name and a description in each language.

    @property
    def versions(self) -> list["Facts"]:
        """The place as it is told in each language, its own first."""
        if not self.translations:
            return [self]
        told = [(name or self.name, text or self.description) for name, text in self.translations]
        return [
            self._replace(name=name, description=text, translations=())
            for name, text in dict.fromkeys([(self.name, self.description), *told])
        ]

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
    texts = dict.fromkeys(text for place in places for one in place.versions for text in one.texts)
    return list(dict.fromkeys(passage.lower() for text in texts for passage in passages(text)))


def _parts(sentence: str) -> list[str]:
    count = len(sentence) // PASSAGE_CHARACTERS + 1
    return textwrap.wrap(sentence, len(sentence) // count + 20)


MAX_WORD_LENGTH = 40  # Anything longer is a sentence, in a script that has no spaces.


class Terms:
    """Terms are separated by spaces. A * stands for the rest of a word, and a + joins two words."""

    def __init__(self, terms: str) -> None:
        self._fragments = [
            ("" if term.startswith("*") else " ") + fold(term) + ("" if term.endswith("*") else " ")
            for term in terms.split()
        ]

    def occur_in(self, text: str) -> bool:
        # Several times faster than a regular expression of as many alternatives.
        return any(map(_folded(text).__contains__, self._fragments))

    def found_in(self, text: str) -> list[str]:
        """Return the words that occur, as the text spells them."""
        found = filter(_folded(text).__contains__, self._fragments)
        return [_spelling(fragment, text) for fragment in found]


@lru_cache(maxsize=64)
def _folded(text: str) -> str:
    return f" {fold(text)} "


def _spelling(fragment: str, text: str) -> str:
    words = text.split()
    for count in range(1, len(fragment.split()) + 1):
        for start in range(len(words)):
            run = " ".join(words[start : start + count])
            if len(run) <= MAX_WORD_LENGTH and fragment in f" {fold(run)} ":
                return run.strip(".,;:!?()\"'“”„«»")
    return fragment.strip()
