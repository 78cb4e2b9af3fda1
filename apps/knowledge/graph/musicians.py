"""Who in the graph is a musician, when they were active, and how well known they are."""

import math
import re
from typing import NamedTuple

from apps.knowledge.graph.entities import Entity, Graph
from apps.knowledge.graph.genres import families_of
from apps.knowledge.rdf.vocabulary import MUSICAL_OCCUPATIONS, MUSICAL_ROLE, TIES, Kind, Relation
from apps.knowledge.rdf.years import show_year

DEBUT_AGE = 15
# What is assumed where the graph has only one end of a life or a career.
LIFE_YEARS = 70
CAREER_YEARS = 25
LONGEST_LIFE = 110
# With this many musical occupations, it does not matter what else someone did.
SURELY_MUSICAL = 4
# The number of sitelinks, or of other signs of fame, at which prominence reaches 1.
MOST_SITELINKS = 150
MOST_SIGNS = 60

# DBpedia types a page by its infobox, which pages about a band share with the band's own.
_ABOUT_A_MUSICIAN = re.compile(r"^dbr:List_of_|_(?:discography|band_members)$|__\d+$")
# Occupations that make nobody a musician, and do not speak against it either.
_BESIDE_MUSIC = re.compile(r"music|teacher|lyricist|librettist|choir", re.IGNORECASE)


class Span(NamedTuple):
    first_year: int
    last_year: int
    shown: str  # Only what the graph states: "born 1953", or both ends.


def is_musician(graph: Graph, entity: Entity) -> bool:
    """A poet or an actor with one musical line among many is not a musician."""
    if _is_ruled_out(entity):
        return False
    if entity.is_a(Kind.MUSICIAN):
        return True
    if not (occupations := entity[Relation.OCCUPATION]):
        return _has_musical_genre(graph, entity)
    if not (musical := _musical_occupations(graph, entity)):
        return False
    others = sum(
        not (_is_musical(graph[key]) or _BESIDE_MUSIC.search(graph[key].title))
        for key in occupations
    )
    if musical >= min(others, SURELY_MUSICAL):
        return True
    plays = bool(entity[Relation.INSTRUMENT])
    return musical + plays >= min(3, len(occupations) / 3) and _has_musical_genre(graph, entity)


def may_be_musician(graph: Graph, entity: Entity) -> bool:
    """Whether a musician in the catalogue could be this: nothing need say that it makes music."""
    if _is_ruled_out(entity):
        return False
    if is_musician(graph, entity) or _musical_occupations(graph, entity):
        return True
    is_something_else = entity[Relation.OCCUPATION] or entity.is_a(Kind.PERSON)
    return not is_something_else and any(entity[tie] for tie in TIES)


def is_undescribed_person(entity: Entity) -> bool:
    """Whether this is someone from somewhere, of whose work the graph says nothing."""
    return (
        entity.is_a(Kind.PERSON)
        and not (_is_ruled_out(entity) or entity[Relation.OCCUPATION])
        and any(entity[tie] for tie in TIES)
    )


def genres_of(graph: Graph, entity: Entity) -> list[str]:
    return [*(graph[key].title for key in entity[Relation.GENRE]), *entity[Relation.DESCRIBED]]


def span_of(entity: Entity) -> Span | None:
    born, died = entity.year(Relation.BORN), entity.year(Relation.DIED)
    began = entity.year(Relation.ACTIVE_FROM, Relation.BEGAN)
    ended = max(map(int, entity[Relation.ACTIVE_UNTIL]), default=None)
    if born is not None:
        first = began if began is not None and 0 < began - born < LIFE_YEARS else born + DEBUT_AGE
        if died is not None and 0 < died - born <= LONGEST_LIFE:
            return Span(min(first, died), died, f"{show_year(born)}–{show_year(died)}")
        return Span(first, born + LIFE_YEARS, f"born {show_year(born)}")
    if died is not None:
        first = began if began is not None and began <= died else died - CAREER_YEARS
        return Span(first, died, f"died {show_year(died)}")
    if began is None:
        return None
    if ended is not None and ended > began:
        return Span(began, ended, f"active {show_year(began)}–{show_year(ended)}")
    return Span(began, began + CAREER_YEARS, f"active from {show_year(began)}")


def prominence_of(graph: Graph, entity: Entity) -> float:
    """From 0 to 1: by sitelinks, or else by mentions and by how much is said of their music."""
    if sitelinks := max(map(int, entity[Relation.SITELINKS]), default=0):
        return min(1, math.log1p(sitelinks) / math.log1p(MOST_SITELINKS))
    details = (Relation.GENRE, Relation.INSTRUMENT, Relation.MEMBER, Relation.MOVEMENT)
    signs = (
        2 * len(entity[Relation.MENTIONED])
        + sum(min(len(entity[relation]), 8) for relation in details)
        + _musical_occupations(graph, entity)
    )
    return min(1, math.sqrt(signs / MOST_SIGNS))


def _is_ruled_out(entity: Entity) -> bool:
    is_other = entity.is_a(Kind.NON_MUSICIAN, Kind.BUILDING, Kind.CITY, Kind.GENRE)
    return is_other or bool(_ABOUT_A_MUSICIAN.search(entity.key))


def _musical_occupations(graph: Graph, entity: Entity) -> int:
    return sum(_is_musical(graph[key]) for key in entity[Relation.OCCUPATION])


def _is_musical(occupation: Entity) -> bool:
    return occupation.key in MUSICAL_OCCUPATIONS or bool(MUSICAL_ROLE.search(occupation.title))


def _has_musical_genre(graph: Graph, entity: Entity) -> bool:
    genres = (graph[key] for key in entity[Relation.GENRE])
    return any(genre.is_a(Kind.GENRE) or families_of(genre.title) for genre in genres)
