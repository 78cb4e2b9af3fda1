"""From triples in either vocabulary to our facts, a triple at a time and in bounded memory."""

import re
from collections.abc import Iterable

from pyoxigraph import Literal, NamedNode, Quad, Triple

from apps.knowledge.rdf import abstracts
from apps.knowledge.rdf.iris import key_of, title_in
from apps.knowledge.rdf.names import keys_of, words_of
from apps.knowledge.rdf.vocabulary import (
    DBO,
    KINDS,
    RELATIONS,
    TIES,
    WHEREABOUTS,
    YEARS,
    Kind,
    Relation,
)
from apps.knowledge.rdf.years import parse_year

# Raise it when the same triples would give other facts, so that importing a file again rereads it.
VERSION = 1
MAX_LENGTH = 500
# Indexing a name again does no harm, so the memory of it can be bounded.
NAMES_REMEMBERED = 100_000

# Subject, relation, object, value. An object is indexed, so that a fact can be found from its end.
Row = tuple[str, str, str, str]

_TO_AREAS = {*TIES, *WHEREABOUTS}
_OF_PEOPLE = {*TIES, Relation.BORN, Relation.DIED, Relation.OCCUPATION} - {Relation.CAME_FROM}
_OF_NAMED = {*_TO_AREAS, Relation.GENRE}
_ONLY_COUNTED = {Relation.MEMBER, Relation.INSTRUMENT}
_TO_LITERALS = {*YEARS, Relation.LABEL, Relation.NAME, Relation.DESCRIBED, Relation.SITELINKS}

_CATEGORY_YEAR = re.compile(r".+_(?:completed|established)_in_(\d{3,4})")
_CATEGORY_ORIGIN = re.compile(
    r"dbr:Category:(?:Musicians|Musical_groups|Singers)_from_(?!the_)(.+)"
)
_CATEGORY_USED = re.compile(
    "architect|building|church|cathedral|palace|castle|composer|music|_art$|_period|_era", re.I
)


class Extractor:
    """Collects facts in `rows` until the caller takes them."""

    def __init__(self) -> None:
        self.triples = 0
        self.rows: dict[Row, None] = {}
        self._titled: set[str] = set()
        self._surnamed: set[str] = set()

    def take(self) -> list[Row]:
        rows, self.rows = list(self.rows), {}
        for indexed in (self._titled, self._surnamed):
            if len(indexed) > NAMES_REMEMBERED:
                indexed.clear()
        return rows

    def read(self, triples: Iterable[Triple | Quad]) -> None:
        for triple in triples:
            self.triples += 1
            if (relation := RELATIONS.get(triple.predicate.value)) is None:
                continue
            subject, target = triple.subject, triple.object
            if not isinstance(subject, NamedNode) or (iri := subject.value).startswith(DBO):
                continue
            if relation in _TO_LITERALS:
                if isinstance(target, Literal):
                    self._literal(key_of(iri), relation, target)
            elif isinstance(target, NamedNode):
                self._link(key_of(iri), relation, key_of(target.value))

    def _add(self, subject: str, relation: Relation, target: str, value: str = "") -> None:
        if len(subject) + len(target) + len(value) <= MAX_LENGTH:
            # The database driver binds plain strings much faster than their subclasses.
            self.rows[subject, str(relation), target, value] = None

    def _link(self, subject: str, relation: Relation, target: str) -> None:
        if relation in _OF_NAMED:
            if subject != target:
                self._add(subject, relation, target)
                self._index_title(subject)
                self._index_title(target)
            if relation in _OF_PEOPLE:
                self._index_surname(subject)
        elif relation is Relation.IS_A:
            if kind := KINDS.get(target):
                self._kind(subject, kind)
        elif relation in _ONLY_COUNTED:
            self._add(subject, relation, "", target)
        elif relation is Relation.MENTIONED:
            self._add(target, relation, "", subject)
        elif relation is Relation.CATEGORY:
            self._category(subject, target)
        elif relation is Relation.SAME_AS:
            if subject.startswith(("dbr:", "wd:")) <= target.startswith(("dbr:", "wd:")):
                self._add(subject, relation, target)
                self._add(target, relation, subject)
        elif subject != target:
            self._add(subject, relation, target)
            if relation in _OF_PEOPLE:
                self._index_surname(subject)

    def _literal(self, subject: str, relation: Relation, literal: Literal) -> None:
        text = literal.value.replace("\0", "")
        if relation is Relation.LABEL or relation is Relation.NAME:
            self._name(subject, relation, " ".join(text.split()), literal.language or "")
        elif relation is Relation.DESCRIBED:
            if (literal.language or "en").startswith("en"):
                self._abstract(subject, text)
        elif relation is Relation.SITELINKS:
            if text.isdecimal() and len(text) < 9:
                self._add(subject, relation, "", text)
        elif (year := parse_year(text)) is not None:
            # Wikidata's RDF counts a year zero, so it writes 44 BCE as -0043.
            if year <= 0 and subject.startswith("wd:") and "T" in text:
                year -= 1
            self._add(subject, relation, "", str(year))

    def _kind(self, subject: str, kind: Kind) -> None:
        self._add(subject, Relation.IS_A, "", str(kind))
        self._index_title(subject)
        if kind is Kind.MUSICIAN:
            self._index_surname(subject)

    def _name(self, subject: str, relation: Relation, name: str, language: str) -> None:
        # A DBpedia label mostly repeats the key, at times with its commas lost.
        # The key is indexed anyway, once a fact shows that it is a place or a musician.
        spelt = title_in(subject) if subject.startswith("dbr:") else ""
        if name and name.replace(",", "") != spelt.replace(",", ""):
            if relation is Relation.LABEL:
                self._add(subject, relation, "", f"{name}@{language}")
            for key in keys_of(name):
                self._add(subject, Relation.NAME, key)
            if len(words := words_of(name)) > 1:
                self._add(subject, Relation.SURNAME, words[-1])

    def _category(self, subject: str, category: str) -> None:
        if dated := _CATEGORY_YEAR.fullmatch(category):
            self._add(subject, Relation.OPENED, "", dated[1])
        elif origin := _CATEGORY_ORIGIN.fullmatch(category):
            self._kind(subject, Kind.MUSICIAN)
            self._link(subject, Relation.CAME_FROM, f"dbr:{origin[1]}")
        elif _CATEGORY_USED.search(category):
            self._add(subject, Relation.CATEGORY, category)
            if category.endswith(("_composers", "_musicians")):
                self._kind(subject, Kind.MUSICIAN)

    def _abstract(self, subject: str, text: str) -> None:
        definition = abstracts.definition_in(text)
        if kind := abstracts.kind_in(definition):
            self._kind(subject, kind)
        if kind is Kind.MUSICIAN:
            for genre in abstracts.genres_in(definition):
                self._add(subject, Relation.DESCRIBED, genre)
            for name in abstracts.names_in(text):
                self._link(subject, Relation.MENTIONED, f"dbr:{name.replace(' ', '_')}")

    def _index_title(self, key: str) -> None:
        """Many musicians and cities have no label, so the name in their IRI is indexed."""
        if key not in self._titled:
            self._titled.add(key)
            if title := title_in(key):
                for name in keys_of(title):
                    self._add(key, Relation.NAME, name)

    def _index_surname(self, key: str) -> None:
        if key not in self._surnamed:
            self._surnamed.add(key)
            if len(words := words_of(title_in(key))) > 1:
                self._add(key, Relation.SURNAME, words[-1])
