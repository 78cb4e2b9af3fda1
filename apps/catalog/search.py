"""The one search for places and walks: by their names in every language, the best match first.

The database holds no folded text, so each process keeps that of the places until they change.
"""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from functools import lru_cache, reduce
from operator import and_, or_
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from apps.catalog import local_names
from apps.catalog.models import Place
from apps.core import languages
from apps.core.names import fold
from apps.core.texts import keys_of, translated_names
from apps.core.versioned_cache import versioned
from apps.core.vocabulary import term

MAX_WORDS = 12  # Any more are passed over.

# Chinese and Japanese have punctuation of their own, and no spaces between words.
_CJK_PUNCTUATION = re.compile("[\u3001-\u3003\u3008-\u3011\u3014-\u301f\u30fb]")
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


class Match(IntEnum):
    """How well an item matches, the best first."""

    NAME = auto()
    FIRST_WORDS_OF_NAME = auto()
    PHRASE_IN_NAME = auto()
    WORDS_IN_NAME = auto()
    WORDS = auto()  # Some are in its city, kind, style or country.
    START_OF_NAME = auto()
    STARTS_OF_WORDS = auto()
    PARTS_OF_WORDS = auto()


class Entry(NamedTuple):
    pk: int
    text: str  # Folded. Each name is on a line of its own, and the details come after a tab.
    kind: str = ""
    country: str = ""
    is_published: bool = True
    style: str = ""


class _Word(NamedTuple):
    """A word of a search, and the kinds, styles and countries that it names for the reader."""

    text: str
    named: frozenset[str]
    begun: frozenset[str]


class SearchIndex:
    def __init__(self, entries: Iterable[Entry]) -> None:
        """Equally good matches keep the entries' order."""
        self.entries = list(entries)
        self._terms = {text for e in self.entries for text in (e.kind, e.style)} - {""}
        self._countries = {entry.country for entry in self.entries} - {""}
        self._labels: dict[str, dict[str, str]] = {}

    def search(self, text: str, *, with_drafts: bool = False) -> list[int]:
        """Return the ids of those that hold every word, whatever its case and accents."""
        typed = _folded(text).split()[:MAX_WORDS]
        words = [self._word(word) for word in sorted(set(typed), key=len, reverse=True)]
        found = self.entries
        for word, _, begun in words:
            found = [
                e
                for e in found
                if word in e.text or e.country in begun or e.kind in begun or e.style in begun
            ]
        phrase = " ".join(typed)
        found = sorted(found, key=lambda entry: _match(entry, phrase, words))
        return [entry.pk for entry in found if with_drafts or entry.is_published]

    def _word(self, word: str) -> _Word:
        language = languages.active()
        if language not in self._labels:
            terms = {text: f" {_folded(term(text))} " for text in self._terms if term(text) != text}
            self._labels[language] = terms | {
                code: f" {_folded(' '.join(local_names.country_spellings(code)))} "
                for code in self._countries
            }
        labels, start = self._labels[language].items(), word if _CJK.match(word) else f" {word}"
        return _Word(
            word,
            frozenset(key for key, label in labels if f" {word} " in label),
            frozenset(key for key, label in labels if start in label),
        )


def entry_of(
    pk: int, names: Iterable[str | None], details: Iterable[str] = (), *others: Any
) -> Entry:
    lines = " \n ".join(map(_folded, filter(None, names)))
    return Entry(pk, f"\n {lines} \n\t {' '.join(map(_folded_detail, details))} ", *others)


def search_places(text: str, *, with_drafts: bool = False) -> list[int]:
    """One may have become a draft a moment ago, so filter them again when reading their rows."""
    return _places().search(text, with_drafts=with_drafts)


def search_published_places(text: str) -> list[int]:
    """Where no name matches, search the descriptions. They are too long to keep in memory."""
    return search_places(text) or search_descriptions(Place.objects.filter(is_published=True), text)


def search_descriptions(items: QuerySet[Any], text: str) -> list[int]:
    if not (words := re.findall(r"[^\W_]+", text)[:MAX_WORDS]):
        return []

    def holds(field: str, word: str) -> Q:
        """SQLite ignores the case only of ASCII letters."""
        spellings = {word} if word.isascii() else {word, word.lower(), word.capitalize()}
        return reduce(or_, (Q(**{f"{field}__icontains": one}) for one in spellings))

    def holds_words(field: str) -> Q:
        return reduce(and_, (holds(field, word) for word in words))

    translated = reduce(or_, map(holds_words, keys_of("description").values()))
    found = items.filter(holds_words("description") | (~Q(translations={}) & translated))
    return list(found.values_list("pk", flat=True))


def _match(entry: Entry, phrase: str, words: Sequence[_Word]) -> Match:
    text, is_whole, details = entry.text, True, (entry.country, entry.kind, entry.style)
    for word, named, begun in words:
        if f" {word} " not in text and named.isdisjoint(details):
            is_whole = False
            if f" {word}" not in text and begun.isdisjoint(details):
                return Match.PARTS_OF_WORDS
    if not is_whole:
        return Match.START_OF_NAME if f"\n {phrase}" in text else Match.STARTS_OF_WORDS
    names = text.partition("\t")[0]
    if f"\n {phrase} \n" in names or f"\n the {phrase} \n" in names:
        return Match.NAME
    if f"\n {phrase} " in names:
        return Match.FIRST_WORDS_OF_NAME
    if f" {phrase} " in names:
        return Match.PHRASE_IN_NAME
    return Match.WORDS_IN_NAME if all(f" {w.text} " in names for w in words) else Match.WORDS


def _folded(text: str) -> str:
    return fold(text if text.isascii() else _CJK_PUNCTUATION.sub(" ", text))


_folded_detail = lru_cache(4096)(_folded)


@versioned("place names")
def _places() -> SearchIndex:
    columns = "name", translated_names(), "city", "kind", "country", "is_published", "style"
    return SearchIndex(
        entry_of(pk, [name, *(names or {}).values()], (city, style, kind), kind, *others, style)
        for pk, name, names, city, kind, *others, style in Place.objects.values_list("pk", *columns)
    )
