"""Reading tags from text, and writing them in a reader's language."""

from collections.abc import Iterable, Mapping

from django.utils.translation import get_language

from apps.catalog.lookup import Lookup
from apps.core import languages, vocabulary
from apps.core.sheets import CellError, split_list
from apps.core.versioned_cache import versioned
from apps.tagging.models.vocabulary import Tag, Translation


class Vocabulary:
    """Turns a cell such as "calm; Sad" into tag ids."""

    def __init__(self) -> None:
        self.lookup = Lookup("tag", Tag.objects.values_list("pk", "name"))
        self._ids = {self.lookup.loosen(word): pk for word, pk in Tag.objects.spellings()}
        self._known: dict[str, frozenset[int]] = {}

    def __call__(self, cell: str) -> frozenset[int]:
        if cell not in self._known:
            self._known[cell] = frozenset(map(self._id, split_list(cell, ";,|\n")))
        return self._known[cell]

    def _id(self, word: str) -> int:
        if tag_id := self._ids.get(self.lookup.loosen(word)):
            return tag_id
        hint = self.lookup.hint(word) or " Add it under Tags in the admin first."
        raise CellError(f"“{word}” is not in the tag vocabulary.{hint}")


def tag_names(accept_language: str) -> dict[int, str]:
    """Return each tag's name by id, for a language code or a whole Accept-Language header.

    Each tag takes the most wanted language that it has, "pt" standing in for "pt-BR", and a
    curator's word before ours. Its own name counts as English, and is the last resort.
    """
    codes, words = _in_order(accept_language), _curators_words()
    return {pk: _first(name, codes, words) for pk, name in Tag.objects.values_list("pk", "name")}


def local_name(name: str) -> str:
    """Return a tag's name in the active language."""
    if languages.active() == languages.ENGLISH:
        return name
    return _first(name, _in_order(get_language() or ""), _curators_words())


def _first(name: str, codes: Iterable[str], words: Mapping[tuple[str, str], str]) -> str:
    for code in codes:
        if word := words.get((name, code)):
            return word
        if code in languages.known() and name in vocabulary.LISTS["tag"]:
            with languages.override(code):
                return vocabulary.word(name)
    return name


@versioned("places")
def _curators_words() -> dict[tuple[str, str], str]:
    rows = Translation.objects.values_list("tag__name", "language", "name")
    return {(name, code): word for name, code, word in rows}


def _in_order(accept_language: str) -> list[str]:
    """Return the codes to try, as far as English, which every tag has."""
    codes: list[str] = []
    for name in languages.wishes(accept_language):
        parts = name.split("-")
        codes += ["-".join(parts[:end]) for end in range(len(parts), 0, -1)]
        if languages.ENGLISH in codes:
            break
    return codes
