"""Finding the place or track that a user names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from difflib import get_close_matches

from apps.catalog.models import Genre, Place, PlaceAlias, Track
from apps.core.names import fold, tidy
from apps.core.sheets import CellError, split_list


class Lookup:
    """Gives the id for an id or a name. A name that fits several items is refused."""

    def __init__(
        self, noun: str, items: Iterable[tuple[int, str]], loosen: Callable[[str], str] = fold
    ) -> None:
        self.noun, self.loosen = noun, loosen
        self.names = dict(items)
        self.former_ids: dict[str, int] = {}
        self.ids_by_name = defaultdict(list)
        for item_id, name in sorted(self.names.items()):
            self.ids_by_name[loosen(name)].append(item_id)

    def __call__(self, text: str) -> int:
        if re.fullmatch("[0-9]{1,18}", text) and int(text) in self.names:
            return int(text)
        if text in self.former_ids:
            return self.former_ids[text]
        alike = self.ids_by_name.get(self.loosen(text), [])
        found = [item_id for item_id in alike if self.names[item_id] == text] or alike
        if len(found) > 1:
            ids = ", ".join(map(str, found[:20]))
            raise CellError(
                f"“{text}” fits {len(found)} {self.noun}s. Give one of their ids: {ids}."
            )
        if not found:
            raise CellError(f"there is no {self.noun} “{text}”.")
        return found[0]

    def hint(self, text: str) -> str:
        """Return a question that offers the closest name, if any is close."""
        if self.loosen(text) in self.ids_by_name:
            return ""
        for name in get_close_matches(self.loosen(text), self.ids_by_name, n=1):
            return f" Did you mean “{self.names[self.ids_by_name[name][0]]}”?"
        return ""


def places() -> Lookup:
    """The id or the name of a place that was merged gives the one that was kept."""
    lookup = Lookup("place", Place.objects.values_list("pk", "name"))
    merged: dict[str, set[int]] = defaultdict(set)
    for alias in PlaceAlias.objects.exclude(former_id=None):
        lookup.former_ids[str(alias.former_id)] = alias.place_id
        merged[fold(str(alias))].add(alias.place_id)
    for name, ids in merged.items():
        lookup.ids_by_name.setdefault(name, sorted(ids))
    return lookup


def tracks() -> Lookup:
    """Tracks go by file name, with or without the folders before it."""
    return Lookup(
        "track",
        Track.objects.values_list("pk", "file_name"),
        lambda path: tidy(re.split(r"[/\\]", path)[-1]).casefold(),
    )


def genres(text: str) -> list[Genre]:
    """Return the genres that a list such as "jazz, hip-hop" names."""
    known = {genre.key: genre for genre in Genre.objects.all()}
    names = split_list(text, ",;")
    if unknown := [name for name in names if Genre(name=name).key not in known]:
        choices = ", ".join(genre.name for genre in known.values())
        raise CellError(f"there is no genre “{unknown[0]}”. Choose from: {choices}.")
    return [known[Genre(name=name).key] for name in names]
