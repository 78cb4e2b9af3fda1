"""Reading tags from text, and writing them in a reader's language."""

import re

from django.conf import settings

from apps.catalog.lookup import Lookup
from apps.core.sheets import CellError, split_list
from apps.tagging.models.vocabulary import Tag, Translation

MAX_HEADER_LENGTH = 500
LANGUAGE_RANGE = re.compile(r"(?:^|,)\s*([a-z][a-z0-9-]*)\s*(?:;\s*q=([01](?:\.\d*)?))?\s*(?=,|$)")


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

    Each tag takes the most wanted language that it has, "pt" standing in for "pt-BR". Its own
    name counts as the site's language, and is the last resort.
    """
    languages = _in_order(accept_language)
    names = dict(Tag.objects.values_list("pk", "name"))
    translations = Translation.objects.filter(language__in=languages)
    for translation in sorted(translations, key=lambda t: -languages.index(t.language)):
        names[translation.tag_id] = translation.name
    return names


def _in_order(accept_language: str) -> list[str]:
    """Return the codes to try, as far as the site's own language, which every tag has."""
    own = settings.LANGUAGE_CODE.partition("-")[0]
    languages = []
    found = LANGUAGE_RANGE.findall(accept_language[:MAX_HEADER_LENGTH].lower())
    wishes = [(code, float(quality or 1)) for code, quality in found]
    for code, quality in sorted(wishes, key=lambda wish: -wish[1]):
        parts = code.split("-")
        if quality:
            languages += ["-".join(parts[:end]) for end in range(len(parts), 0, -1)]
        if own in languages:
            break
    return languages
