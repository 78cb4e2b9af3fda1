"""Finding a catalogue's musician in the graph by name. A false link is worse than none."""

import re
from typing import NamedTuple

from apps.knowledge.graph.entities import Entity, Graph
from apps.knowledge.graph.genres import CLASSICAL, are_at_odds, families_in, families_of
from apps.knowledge.graph.musicians import (
    genres_of,
    is_undescribed_person,
    may_be_musician,
    prominence_of,
    span_of,
)
from apps.knowledge.matchers.matches import Match, alone_in_namespace, doubt, not_outshone
from apps.knowledge.rdf.names import keys_of, name_key, split_musician, words_of
from apps.knowledge.rdf.vocabulary import Relation

# Nobody who had stopped by this year performs rock, pop, hip hop or electronic music.
POPULAR_SINCE = 1950
POPULAR = frozenset(["rock", "pop", "hip hop", "electronic"])
# A single word of this many letters, like "Kraftwerk", is seldom shared.
DISTINCTIVE_LETTERS = 9
# With so many sitelinks, a musician is likely, or all but sure, to be the one that a name means.
KNOWN, FAMOUS = 10, 30
OUTSHINES = 5  # Times as many sitelinks.
SAME_LIFE_YEARS = 5  # Sources differ by this much on an early birth.

_OF_A_LIFE = (Relation.BORN, Relation.DIED, Relation.BORN_IN, Relation.DIED_IN)
_INVERTED = re.compile(r"([^,]+), *([^,&]+)")
_DATES = re.compile(r"[ ,]*[(\[]?\b(\d{4}) ?[-–] ?(?:\d{4})?[)\]]?$")


class Credited(NamedTuple):
    """What the catalogue knows of a musician."""

    name: str
    genres: tuple[str, ...] = ()
    composes: bool = False
    musicbrainz_id: str = ""
    year_of_birth: int | None = None

    @property
    def born(self) -> int | None:
        """As in "Johann Strauss (1825-1899)"."""
        return int(dates[1]) if (dates := _DATES.search(self.name)) else self.year_of_birth


def match_identifier(graph: Graph, credited: Credited) -> Match:
    """Wikidata may give one id to a singer and to their band."""
    if not credited.musicbrainz_id:
        return Match()
    keys = graph.subjects([Relation.MUSICBRAINZ], credited.musicbrainz_id)
    if len(keys) > 1:
        named = {entity.key for entity in graph.named(name_key(spellings_of(credited.name)[-1]))}
        keys = sorted(named.intersection(keys)) or keys
    return Match(tuple(keys)) if len(keys) == 1 else doubt(keys)


def match_musician(graph: Graph, credited: Credited) -> Match:
    spellings = spellings_of(credited.name)
    for name in spellings:
        if found := [e for e in graph.named(name_key(name)) if may_be_musician(graph, e)]:
            exact = _match_exactly(graph, credited, name, found)
            # A band called Bach must not hide the composers of that name.
            if exact.keys or len(words_of(name)) > 1:
                return exact
            loose = _match_loosely(graph, credited, name)
            return loose if loose.keys else doubt([*loose.candidates, *exact.candidates])
    loose = _match_loosely(graph, credited, spellings[-1])
    return loose if any(loose) else _match_person(graph, credited, spellings[-1])


def spellings_of(name: str) -> list[str]:
    """Return the name without dates, and also turned round if it is like "Bach, J. S."."""
    name = split_musician(_DATES.sub("", name) or name)[0]
    inverted = _INVERTED.fullmatch(name)
    if not inverted:
        return [name]
    surname, given = inverted.groups()
    if len(words_of(name)) == len(name_key(name).split()):
        return [name, f"{given} {surname}"]
    # "Strauss, Johann II" is turned round, and "Sammy Davis, Jr." is not.
    given, _, suffix = given.rpartition(" ")
    return [name, f"{given} {surname} {suffix}"] if given else [name]


def given_names_agree(ours: list[str], theirs: list[str]) -> bool:
    """Whether one is the other with names left out, or cut to initials."""

    def same(one: str, other: str) -> bool:
        return one == other or (min(len(one), len(other)) == 1 and one[0] == other[0])

    fewer, more = sorted([ours, theirs], key=len)
    remaining = iter(more[1:])
    return not fewer or (
        same(fewer[0], more[0])
        and all(any(same(word, other) for other in remaining) for word in fewer[1:])
    )


def may_be_short_for(name: str, other: str) -> bool:
    """Whether a musician of the other name is worth a closer look."""
    if name_key(name) in keys_of(other):
        return True
    *ours, surname = _with_initials_apart(name) or [""]
    *theirs, their_surname = words_of(other) or [""]
    return surname == their_surname and given_names_agree(ours, theirs)


def _match_exactly(graph: Graph, credited: Credited, name: str, found: list[Entity]) -> Match:
    possible = [entity for entity in found if not _is_contradicted(graph, credited, entity)]
    if credited.born:
        possible = [entity for entity in possible if entity.year(Relation.BORN)] or possible
    possible = not_outshone(possible, OUTSHINES, FAMOUS)
    unrivalled = alone_in_namespace(entity.key for entity in possible)
    is_distinctive = len(words_of(name)) > 1 or len(name) >= DISTINCTIVE_LETTERS

    def is_sure(entity: Entity) -> bool:
        support = _support(graph, credited, entity)
        if credited.born and entity.year(Relation.BORN):
            return True
        if entity.is_fetched:
            return _is_sure_in_wikidata(graph, credited, name, entity, support)
        # The graph qualifies a name, as in "Solace (band)", because it means other things too.
        if split_musician(entity.title)[1]:
            return support > 0.5
        return is_distinctive or support > 0

    sure = tuple(key for key in unrivalled if is_sure(graph[key]))
    if sure and _are_one_person([graph[key] for key in sure]):
        return Match(sure)
    return _doubt(graph, found)


def _is_sure_in_wikidata(
    graph: Graph, credited: Credited, name: str, entity: Entity, support: float
) -> bool:
    """The less a name says, the more must agree: most local musicians have no item at all."""
    key = name_key(name)
    is_full = " " in key
    if entity.sitelinks >= FAMOUS:
        return is_full or len(key) >= DISTINCTIVE_LETTERS or support > 0
    is_shared = sum(other.is_fetched for other in graph.named(key)) > 1
    if is_full and (not is_shared or (credited.composes and _is_historical(entity))):
        return True
    return entity.sitelinks >= KNOWN and support > 0.5


def _match_person(graph: Graph, credited: Credited, name: str) -> Match:
    """Graphs often type a composer as just a person. Someone living may well be a namesake."""
    found = [entity for entity in graph.named(name_key(name)) if is_undescribed_person(entity)]
    if len(found) == 1 and credited.composes and " " in name and _is_historical(found[0]):
        return Match((found[0].key,))
    return _doubt(graph, found)


def _match_loosely(graph: Graph, credited: Credited, name: str) -> Match:
    """Match initials, a bare surname, or a name with more or fewer given names."""
    *given, surname = _with_initials_apart(name) or [""]
    # All of "Saint-Saëns" is the surname, though only its last word is indexed.
    barrels, given = (given, []) if " " not in name and "-" in name else ([], given)
    is_classical = credited.composes or CLASSICAL in families_in(credited.genres)
    if not surname or given[:1] == ["the"] or (not given and credited.genres and not is_classical):
        return Match()  # Only composers go by their surname alone.

    ending = [*barrels, surname]
    agreeing, similar = [], []
    for key in graph.subjects([Relation.SURNAME], surname):
        entity = graph[key]
        forms = [
            w[: -len(ending)] for w in map(words_of, entity.titles) if w[-len(ending) :] == ending
        ]
        if any(form and given_names_agree(given, form) for form in forms):
            agreeing.append(entity)
        elif len(given) > 1 and [w[0] for w in given] in [[w[0] for w in f] for f in forms]:
            similar.append(entity)  # Georg Friedrich for George Frideric.
    agreeing, similar = (
        [e for e in found if may_be_musician(graph, e) and not _is_contradicted(graph, credited, e)]
        for found in (agreeing, similar)
    )

    def is_sure(entity: Entity) -> bool:
        theirs = families_in(genres_of(graph, entity))
        is_person = any(entity[relation] for relation in _OF_A_LIFE)
        is_composer = credited.composes or (CLASSICAL in theirs and entity.sitelinks >= FAMOUS)
        if entity.is_fetched and (len(given) < 2 or not is_composer):
            return False  # Others of this surname were never fetched.
        if not given:
            return is_person and not theirs & POPULAR
        return is_person and (
            len(given) > 1 or credited.composes or _support(graph, credited, entity) > 0.5
        )

    keys = alone_in_namespace(entity.key for entity in agreeing)
    is_one = len(keys) == len(agreeing) and len({name_key(e.title) for e in agreeing}) == 1
    if is_one and any(map(is_sure, agreeing)):
        return Match(keys)
    return _doubt(graph, agreeing or similar)


def _with_initials_apart(name: str) -> list[str]:
    """Return the words of a name, with "JS Bach" read as "J S Bach"."""
    return words_of(re.sub(r"^[A-Z]{2,3}(?= [A-Z][^\WA-Z])", lambda m: " ".join(m[0]), name))


def _support(graph: Graph, credited: Credited, entity: Entity) -> float:
    """Return the share of the entity's genres that agree with the catalogue's."""
    ours = families_in(credited.genres) or frozenset([CLASSICAL] * credited.composes)
    genres = genres_of(graph, entity)
    if not genres and _is_historical(entity):
        return float(CLASSICAL in ours)
    return sum(bool(families_of(genre) & ours) for genre in genres) / max(len(genres), 1)


def _is_contradicted(graph: Graph, credited: Credited, entity: Entity) -> bool:
    ids, born = entity[Relation.MUSICBRAINZ], entity.year(Relation.BORN)
    if credited.musicbrainz_id and ids and credited.musicbrainz_id not in ids:
        return True
    if credited.born and born:
        return abs(credited.born - born) > SAME_LIFE_YEARS
    ours, theirs = families_in(credited.genres), families_in(genres_of(graph, entity))
    if credited.composes and (CLASSICAL in theirs or _is_historical(entity)):
        return False  # Bach is played in every genre.
    return are_at_odds(ours, theirs) or bool(ours and ours <= POPULAR and _is_historical(entity))


def _is_historical(entity: Entity) -> bool:
    span = span_of(entity)
    return span is not None and span.last_year < POPULAR_SINCE


def _are_one_person(entities: list[Entity]) -> bool:
    for relation in (Relation.BORN, Relation.DIED):
        years = [year for entity in entities if (year := entity.year(relation)) is not None]
        if years and max(years) - min(years) > SAME_LIFE_YEARS:
            return False
    return True


def _doubt(graph: Graph, entities: list[Entity]) -> Match:
    return doubt(e.key for e in sorted(entities, key=lambda e: -prominence_of(graph, e)))
