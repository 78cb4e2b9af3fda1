"""Reading tags from text."""

from apps.catalog.lookup import Lookup
from apps.catalog.sheets import CellError, split_list
from apps.tagging.models import Tag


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
