"""From triples in either vocabulary to our facts, a triple at a time and in bounded memory."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Quad, Triple

from apps.knowledge.rdf import abstracts
from apps.knowledge.rdf.iris import key_of, title_in
from apps.knowledge.rdf.names import keys_of, name_key, words_of
from apps.knowledge.rdf.vocabulary import (
    DBO,
    KINDS,
    RELATIONS,
    TIES,
    TYPE_NAMES,
    WHEREABOUTS,
    YEARS,
    Kind,
    Relation,
)
from apps.knowledge.rdf.years import parse_year

# Raise it when the same triples would give other facts, so that importing a file again rereads it.
VERSION = 4
MAX_LENGTH = 500
# Indexing a name again does no harm, so the memory of it can be bounded.
NAMES_REMEMBERED = 100_000

# Subject, relation, object, value. An object is indexed, so that a fact can be found from its end.
Row = tuple[str, str, str, str]

_IS_A, _MENTIONED = Relation.IS_A.value, Relation.MENTIONED.value
_NAME, _SURNAME = Relation.NAME.value, Relation.SURNAME.value
_MUSICIAN = Kind.MUSICIAN.value

# The same few classes, genres, cities and dates are the objects of most triples.
_key_of = lru_cache(10_000)(key_of)
_parse_year = lru_cache(10_000)(parse_year)

# One on another globe begins with that globe's IRI.
_POINT = re.compile(r"Point\((-?\d+(?:\.\d+)?) (-?\d+(?:\.\d+)?)\)", re.IGNORECASE)
_CATEGORY_YEAR = re.compile(r".+_(?:completed|established)_in_(\d{3,4})")
_CATEGORY_ORIGIN = re.compile(
    r"dbr:Category:(?:Musicians|Musical_groups|Singers)_from_(?!the_)(.+)"
)
_CATEGORY_USED = re.compile(
    "architect|building|church|cathedral|palace|castle|composer|music|_art$|_period|_era", re.I
)


class Extractor:
    """Collects facts in `rows` until the caller takes them.

    Relations are plain strings here, which cost much less to look up and to bind than an enum's.
    """

    def __init__(self) -> None:
        self.triples = 0
        self.rows: dict[Row, None] = {}
        self._titled: set[str] = set()
        self._surnamed: set[str] = set()
        self._readers = {iri: (r.value, *self._reader_of(r)) for iri, r in RELATIONS.items()}

    def take(self) -> list[Row]:
        rows, self.rows = list(self.rows), {}
        for indexed in (self._titled, self._surnamed):
            if len(indexed) > NAMES_REMEMBERED:
                indexed.clear()
        return rows

    def read(self, triples: Iterable[Triple | Quad]) -> None:
        node, subject = None, ""
        for triple in triples:
            self.triples += 1
            if (reader := self._readers.get(triple.predicate.value)) is None:
                continue
            # Dumps keep the triples of one subject together.
            if (current := triple.subject) != node:
                node = current
                iri = current.value if isinstance(current, NamedNode) else DBO
                subject = "" if iri.startswith(DBO) else key_of(iri)
            relation, expected, read = reader
            target: Any = triple.object
            if subject and type(target) is expected:
                read(subject, relation, target if expected is Literal else _key_of(target.value))

    def _reader_of(self, relation: Relation) -> tuple[type[Any], Callable[[str, str, Any], None]]:
        """Return the kind of object that a relation has, and the method that reads it."""
        literals = {
            **dict.fromkeys(YEARS, self._year),
            Relation.LABEL: self._name,
            Relation.NAME: self._name,
            Relation.DESCRIBED: self._abstract,
            Relation.SITELINKS: self._count,
            Relation.RESEMBLES: self._near_name,
            Relation.NUMBERED: self._text,
            Relation.MUSICBRAINZ: self._identifier,
            Relation.POSITION: self._position,
        }
        links = {
            **dict.fromkeys((*WHEREABOUTS, Relation.GENRE), self._link_of_named),
            **dict.fromkeys(TIES, self._tie_of_person),
            Relation.CAME_FROM: self._link_of_named,
            Relation.OCCUPATION: self._occupation,
            Relation.IS_A: self._class,
            Relation.TYPE: self._value,
            Relation.MEMBER: self._value,
            Relation.INSTRUMENT: self._value,
            Relation.MENTIONED: self._mention,
            Relation.CATEGORY: self._category,
            Relation.SAME_AS: self._twin,
            Relation.PICTURE: self._picture,
        }
        if relation in literals:
            return Literal, literals[relation]
        return NamedNode, links.get(relation, self._link)

    def _value(self, subject: str, relation: str, value: str) -> None:
        if len(subject) + len(value) <= MAX_LENGTH:
            self.rows[subject, relation, "", value] = None

    def _link(self, subject: str, relation: str, target: str) -> None:
        if subject != target and len(subject) + len(target) <= MAX_LENGTH:
            self.rows[subject, relation, target, ""] = None

    def _link_of_named(self, subject: str, relation: str, target: str) -> None:
        self._link(subject, relation, target)
        if subject not in self._titled:
            self._index_title(subject)
        if target not in self._titled:
            self._index_title(target)

    def _tie_of_person(self, subject: str, relation: str, target: str) -> None:
        self._link_of_named(subject, relation, target)
        self._index_surname(subject)

    def _occupation(self, subject: str, relation: str, target: str) -> None:
        # DBpedia's "Elvis_Presley__1" is a node for one person's job, and names no occupation.
        if not target.startswith(f"{subject}__"):
            self._link(subject, relation, target)
        self._index_surname(subject)

    def _mention(self, subject: str, relation: str, target: str) -> None:
        if subject != target:
            self._value(target, relation, subject)

    def _twin(self, subject: str, relation: str, target: str) -> None:
        if subject.startswith(("dbr:", "wd:")) <= target.startswith(("dbr:", "wd:")):
            self._link(subject, relation, target)
            self._link(target, relation, subject)

    def _class(self, subject: str, relation: str, target: str) -> None:
        if kind := KINDS.get(target):
            self._kind(subject, kind)
        if target in TYPE_NAMES or (target.startswith("wd:") and kind in {None, Kind.BUILDING}):
            self._value(subject, Relation.TYPE.value, target)

    def _kind(self, subject: str, kind: Kind) -> None:
        self._value(subject, _IS_A, str(kind))
        if subject not in self._titled:
            self._index_title(subject)
        if kind == _MUSICIAN:
            self._index_surname(subject)

    def _category(self, subject: str, relation: str, category: str) -> None:
        if dated := _CATEGORY_YEAR.fullmatch(category):
            self._value(subject, Relation.OPENED.value, dated[1])
        elif origin := _CATEGORY_ORIGIN.fullmatch(category):
            self._kind(subject, Kind.MUSICIAN)
            self._link_of_named(subject, Relation.CAME_FROM.value, f"dbr:{origin[1]}")
        elif _CATEGORY_USED.search(category):
            self._link(subject, relation, category)
            if category.endswith(("_composers", "_musicians")):
                self._kind(subject, Kind.MUSICIAN)

    def _year(self, subject: str, relation: str, literal: Literal) -> None:
        if (year := _parse_year(text := literal.value)) is not None:
            # Wikidata's RDF counts a year zero, so it writes 44 BCE as -0043.
            if year <= 0 and subject.startswith("wd:") and "T" in text:
                year -= 1
            self._value(subject, relation, str(year))

    def _count(self, subject: str, relation: str, literal: Literal) -> None:
        if (text := literal.value).isdecimal() and len(text) < 9:
            self._value(subject, relation, text)

    def _text(self, subject: str, relation: str, literal: Literal) -> None:
        self._value(subject, relation, literal.value.replace("\0", ""))

    def _identifier(self, subject: str, relation: str, literal: Literal) -> None:
        if (text := literal.value).isprintable() and text:
            self._link(subject, relation, text.lower())

    def _position(self, subject: str, relation: str, literal: Literal) -> None:
        if point := _POINT.fullmatch(literal.value):
            self._value(subject, relation, f"{point[2]} {point[1]}")

    def _picture(self, subject: str, relation: str, address: str) -> None:
        if (name := unquote(address.partition("/Special:FilePath/")[2])) and name.isprintable():
            self._value(subject, relation, name)

    def _near_name(self, subject: str, relation: str, literal: Literal) -> None:
        if (name := literal.value.strip()) and name.isprintable():
            self._link(subject, relation, name_key(name))

    def _name(self, subject: str, relation: str, literal: Literal) -> None:
        # A DBpedia label mostly repeats the key, at times with its commas lost.
        # The key is indexed anyway, once a fact shows that it is a place or a musician.
        spelt = title_in(subject) if subject.startswith("dbr:") else ""
        if (name := literal.value) == spelt:
            return
        name = " ".join(name.replace("\0", "").split())
        if name and name.replace(",", "") != spelt.replace(",", ""):
            if relation == Relation.LABEL:
                self._value(subject, relation, f"{name}@{literal.language or ''}")
            for key in keys_of(name):
                self._link(subject, _NAME, key)
            if len(words := words_of(name)) > 1:
                self._link(subject, _SURNAME, words[-1])

    def _abstract(self, subject: str, relation: str, literal: Literal) -> None:
        if not (literal.language or "en").startswith("en"):
            return
        definition = abstracts.definition_in(text := literal.value)
        if kind := abstracts.kind_in(definition):
            self._kind(subject, kind)
        if kind is Kind.MUSICIAN:
            for genre in abstracts.genres_in(definition):
                self._link(subject, relation, genre)
            for name in abstracts.names_in(text):
                self._mention(subject, _MENTIONED, f"dbr:{name.replace(' ', '_')}")

    def _index_title(self, key: str) -> None:
        """Many musicians and cities have no label, so the name in their IRI is indexed."""
        self._titled.add(key)
        if title := title_in(key):
            for name in keys_of(title):
                self._link(key, _NAME, name)

    def _index_surname(self, key: str) -> None:
        if key not in self._surnamed:
            self._surnamed.add(key)
            if len(words := words_of(title_in(key))) > 1:
                self._link(key, _SURNAME, words[-1])
