from collections.abc import Iterable
from typing import NamedTuple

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
