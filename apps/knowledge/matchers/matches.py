from collections.abc import Iterable, Sequence
from typing import NamedTuple

from apps.knowledge.graph.entities import Entity
from apps.knowledge.rdf.iris import namespace_of

MAX_CANDIDATES = 12


class Match(NamedTuple):
    """What a name is in the graph, or else what it might be. It is one thing under every key."""

    keys: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()


def doubt(candidates: Iterable[str]) -> Match:
    return Match((), tuple(dict.fromkeys(candidates))[:MAX_CANDIDATES])


def alone_in_namespace(keys: Iterable[str]) -> tuple[str, ...]:
    """Return the keys with no rival. Bach in DBpedia is no rival to Bach in Wikidata."""
    spaces: dict[str, list[str]] = {}
    for key in keys:
        spaces.setdefault(namespace_of(key), []).append(key)
    return tuple(sorted(found[0] for found in spaces.values() if len(found) == 1))


def not_outshone(entities: Sequence[Entity], times: float, least: int = 1) -> list[Entity]:
    """Leave out namesakes of one that has `least` sitelinks, and `times` as many as they have."""
    most = max((entity.sitelinks for entity in entities), default=0)
    return [e for e in entities if most < least or not e.is_fetched or e.sitelinks * times > most]
