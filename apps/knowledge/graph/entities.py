"""The graph as the mathematics sees it, whatever stores it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from functools import cached_property

from apps.knowledge.rdf.iris import title_in
from apps.knowledge.rdf.vocabulary import TYPE_NAMES, Kind, Relation

# The relations that say nothing of a thing but that others refer to it.
_HEARSAY = {Relation.MENTIONED, Relation.SAME_AS}


class Entity:
    """All that the sources say of one thing. A fact that several state counts once."""

    def __init__(self, key: str, facts: Iterable[tuple[str, str, str]] = ()) -> None:
        """Take facts as (relation, object or value, source), in any order."""
        self.key = key
        self._facts: dict[str, dict[str, str]] = {}
        for relation, target, source in sorted(facts):
            self._facts.setdefault(relation, {}).setdefault(target, source)

    def __getitem__(self, relation: Relation) -> dict[str, str]:
        """Return the source of each object or value, in the order of those."""
        return self._facts.get(relation, {})

    @property
    def is_known(self) -> bool:
        return not self._facts.keys() <= _HEARSAY

    @property
    def is_fetched(self) -> bool:
        """It was picked out of all Wikidata, where nearly every name is also a stranger's."""
        return bool(self[Relation.SITELINKS])

    @property
    def sitelinks(self) -> int:
        return max(map(int, self[Relation.SITELINKS]), default=0)

    @property
    def positions(self) -> list[tuple[float, float]]:
        return [(float(a), float(b)) for a, b in map(str.split, self[Relation.POSITION])]

    def is_a(self, *kinds: Kind) -> bool:
        return any(kind in self[Relation.IS_A] for kind in kinds)

    def year(self, *relations: Relation) -> int | None:
        """Return the earliest year of the first of these relations that has any."""
        return next((min(map(int, self[r])) for r in relations if self[r]), None)

    @cached_property
    def titles(self) -> list[str]:
        """Its names, best first, with any qualifier: "Paris, Texas"."""
        labels = [label.rpartition("@") for label in self[Relation.LABEL]]
        order = {"en": 0, "mul": 2, "": 3}
        ranked = [(order.get(language.split("-")[0], 4), text) for text, _, language in labels]
        if spelt := title_in(self.key):
            ranked.append((-1 if self.key.startswith("dbr:") else 5, spelt))
        return [text for _, text in sorted(ranked)]

    @property
    def title(self) -> str:
        return self.titles[0] if self.titles else self.key.removeprefix("wd:")


class Graph(ABC):
    """One reading of the graph. It keeps what it has loaded, so it is for one thread and task."""

    @abstractmethod
    def __getitem__(self, key: str) -> Entity: ...

    @abstractmethod
    def subjects(self, relations: Collection[Relation], target: str) -> list[str]:
        """Return the keys, in order, of the things that have one of these relations to it."""

    def named(self, name_key: str) -> list[Entity]:
        return [self[key] for key in self.subjects([Relation.NAME], name_key)]

    def types(self, keys: Iterable[str]) -> list[str]:
        """Return what these things are said to be, in words. A class with no name is left out."""
        classes = {target for key in keys for target in self[key][Relation.TYPE]}
        names = (TYPE_NAMES.get(key) or next(iter(self[key].titles), "") for key in classes)
        return sorted({name.lower() for name in names if name})

    def same_as(self, keys: Iterable[str]) -> list[str]:
        """Return these keys, and those that the graph says mean the same."""
        return sorted({twin for key in keys for twin in (key, *self[key][Relation.SAME_AS])})
