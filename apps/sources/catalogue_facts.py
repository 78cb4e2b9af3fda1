"""Fetching the facts of the whole catalogue, from its musicians and places outwards.

This only gathers what each of them might be. The knowledge app's matchers then decide, as they do
for a graph from a file, so namesakes are kept too: they are the reason to doubt a name.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from apps.catalog.geo import distance_m
from apps.catalog.models import Musician, Place
from apps.core.names import resemble, tidy
from apps.jobs.progress import Progress
from apps.knowledge.graph.atlas import MAX_STEPS
from apps.knowledge.links import link_catalogue
from apps.knowledge.matchers.musicians import may_be_short_for, spellings_of
from apps.knowledge.matchers.places import SAME_CITY_KM, SAME_SPOT_M
from apps.knowledge.models import Link, Source, Subject
from apps.knowledge.rdf import facts
from apps.knowledge.rdf.iris import WIKIDATA, iri_of, key_of
from apps.knowledge.rdf.names import keys_of, name_key, split_place
from apps.knowledge.rdf.vocabulary import (
    DBO,
    KINDS,
    MUSICAL_OCCUPATIONS,
    MUSICAL_ROLE,
    RDF_TYPE,
    RDFS,
    RELATIONS,
    SAME_AS,
    SITELINKS,
    SKOS,
    TIES,
    WDT,
    WHEREABOUTS,
    YEARS,
    Kind,
    Relation,
)
from apps.knowledge.sources import remove_source, replace_source
from apps.knowledge.spreading.profile_reader import BROADER_STEPS
from apps.sources.answers import PROPERTIES, Answers, Summary
from apps.sources.client import Client
from apps.sources.models import CATALOGUE_SOURCE

HUMAN, FILM = "Q5", "Q11424"
COMMONS_FILE = "http://commons.wikimedia.org/wiki/Special:FilePath/"

# What is kept of an item depends on why it was fetched. So an opera is never taken for a band.
_STYLES = (Relation.GENRE, Relation.MOVEMENT, Relation.STYLE)
_OF_AREAS = (Relation.IS_A, Relation.POSITION, *WHEREABOUTS)
_OF_PLACES = (*_OF_AREAS, *YEARS, Relation.STYLE, Relation.NAMED_AFTER, Relation.PICTURE)
_OF_NAMESAKES = (Relation.IS_A, Relation.OCCUPATION)
_OF_MUSICIANS = (
    *_OF_NAMESAKES,
    *TIES,
    *YEARS,
    *_STYLES,
    Relation.INSTRUMENT,
    Relation.MUSICBRAINZ,
)
_OF_WORKS = (Relation.COMPOSED_BY, Relation.FIRST_HEARD_IN, Relation.NUMBERED)
_OF_TERMS = (Relation.IS_A, Relation.BROADER)

_RELATION_OF = {prop: RELATIONS[WDT + prop] for prop in PROPERTIES}
_PROPERTY_OF = {relation: prop for prop, relation in _RELATION_OF.items()}
_TEXTS = (*YEARS, Relation.NUMBERED, Relation.MUSICBRAINZ)
# One id that Wikidata cannot parse would fail its whole batch.
_ITEM_KEY = re.compile(r"wd:(Q[1-9]\d{0,8})")
_UUID = re.compile(r"[0-9a-f-]{36}")


def fetch_facts(progress: Progress, time_limit_s: float) -> None:
    """Store the facts as one source, once all are here, and link the catalogue to them."""
    with closing(Client({})) as client:
        harvest = Harvest(Answers(client, progress, time_limit_s), progress)
        harvest.add_musicians()
        harvest.add_places()
        harvest.add_surroundings()
    digest = hashlib.sha256(str(facts.VERSION).encode())
    for triple in harvest.triples():
        digest.update(str(triple).encode())
    if not harvest.items:
        remove_source(CATALOGUE_SOURCE)
    elif not Source.objects.live().filter(name=CATALOGUE_SOURCE, digest=digest.hexdigest()):
        replace_source(
            CATALOGUE_SOURCE,
            harvest.triples(),
            progress,
            origin=WIKIDATA,
            digest=digest.hexdigest(),
        )
    link_catalogue(progress)


class Harvest:
    """The items that matter to the catalogue, and the relations that are kept of each."""

    def __init__(self, answers: Answers, progress: Progress) -> None:
        self.answers, self.progress = answers, progress
        self.items: dict[str, Summary] = {}
        self._kept: dict[str, set[Relation]] = defaultdict(set)
        self._extra: dict[str, set[tuple[str, Literal | NamedNode]]] = defaultdict(set)

    def add_musicians(self) -> None:
        rows = list(Musician.objects.values_list("name", "iri", "musicbrainz_id"))
        self.progress.begin("Looking up MusicBrainz ids")
        holders = self.answers.stating(
            _PROPERTY_OF[Relation.MUSICBRAINZ],
            [mbid for _, iri, mbid in rows if _UUID.fullmatch(mbid) and not _item_id(iri)],
        )
        certain = set(_decided(Subject.MUSICIAN))
        names: dict[str, set[str]] = defaultdict(set)
        for name, iri, mbid in self.progress.over("Searching for musicians", rows):
            if ids := _item_id(iri) or holders.get(mbid):
                certain.update(ids)
            else:
                for item_id, text in self._musicians_named(name).items():
                    names[item_id].add(text)

        self.progress.begin("Fetching musicians")
        found = self.answers.items([*certain, *names])
        kinds = self._kinds_of(found)
        jobs = self.answers.items(_targets(found.values(), [Relation.OCCUPATION]))
        for item_id, item in found.items():
            is_person = HUMAN in _classes(item)
            is_band = Kind.MUSICIAN in kinds[item_id] or _targets([item], [Relation.MUSICBRAINZ])
            if item_id in certain or (_has_musical_job(item, jobs) if is_person else is_band):
                self._keep(item_id, item, _OF_MUSICIANS, *names[item_id])
                if not is_person:
                    self._extra[item["id"]].add((RDF_TYPE, NamedNode(f"{DBO}Band")))
            elif is_person:
                self._keep(item_id, item, _OF_NAMESAKES, *names[item_id])

    def add_places(self) -> None:
        places = list(Place.objects.only("name", "iri", "latitude", "longitude"))
        hits = {
            place: self._places_named(place.name)
            for place in self.progress.over("Searching for places", places)
            if not _item_id(place.iri)
        }
        certain = [item_id for place in places for item_id in _item_id(place.iri)]
        certain += _decided(Subject.PLACE)
        self.progress.begin("Fetching places")
        found = self.answers.items([*certain, *(one for ids in hits.values() for one in ids)])
        for item_id in found.keys() & certain:
            self._keep(item_id, found[item_id], _OF_PLACES)

        unfound = []
        for place, names in hits.items():
            away_m = {one: _distance_m(place, found[one]) for one in found.keys() & names}
            for item_id, distance in away_m.items():
                if _is_somewhere(found[item_id]) and (distance or 0) <= SAME_CITY_KM * 1000:
                    self._keep(item_id, found[item_id], _OF_PLACES, names[item_id])
            if not any(d is not None and d <= SAME_SPOT_M for d in away_m.values()):
                unfound.append(place)
        self._add_neighbours(unfound)

        self.progress.begin("Looking for first performances")
        works = self.answers.stating(_PROPERTY_OF[Relation.FIRST_HEARD_IN], self._sites)
        for item_id, item in self.answers.items(set().union(*works.values())).items():
            if _targets([item], [Relation.COMPOSED_BY]) and FILM not in _classes(item):
                self._keep(item_id, item, _OF_WORKS)

    def add_surroundings(self) -> None:
        self.progress.begin("Fetching towns, genres and styles")
        self._follow(self._sites, [Relation.IS_A], ())
        for one, kinds in self._kinds_of({one: self.items[one] for one in self._sites}).items():
            # Or else its name would make the Bavarian State Library a region.
            if Kind.BUILDING in kinds and not kinds & {Kind.CITY, Kind.REGION}:
                self._extra[one].add((RDF_TYPE, NamedNode(f"{DBO}Building")))
        self._follow(self.items, [Relation.OCCUPATION], ())
        areas = self._follow(self.items, (*TIES, *WHEREABOUTS), _OF_AREAS)
        for _ in range(MAX_STEPS):
            areas = self._follow(areas, WHEREABOUTS, _OF_AREAS)
        terms = self._follow(self.items, _STYLES, _OF_TERMS)
        for _ in range(BROADER_STEPS):
            terms = self._follow(terms, [Relation.BROADER], _OF_TERMS)

    def triples(self) -> Iterator[Triple]:
        for item_id, item in sorted(self.items.items()):
            said = [*_statements(item, self._kept[item_id]), *sorted(self._extra[item_id], key=str)]
            subject = NamedNode(WIKIDATA + item_id)
            yield from (Triple(subject, NamedNode(predicate), value) for predicate, value in said)

    @property
    def _sites(self) -> list[str]:
        return [item_id for item_id, kept in self._kept.items() if kept.issuperset(_OF_PLACES)]

    def _kinds_of(self, items: dict[str, Summary]) -> dict[str, set[Kind]]:
        """There are more classes of ensemble and of building than we can list, so look above."""
        classes = {item_id: _classes(item) for item_id, item in items.items()}
        for _ in range(BROADER_STEPS):
            unlisted = (one for its in classes.values() for one in its if f"wd:{one}" not in KINDS)
            terms = self.answers.items(unlisted)
            for its in classes.values():
                its |= _targets([terms[one] for one in its if one in terms], [Relation.BROADER])
        return {item_id: _kinds(its) for item_id, its in classes.items()}

    def _musicians_named(self, name: str) -> dict[str, str]:
        """A comma may mean "Bach, Johann Sebastian", or "Earth, Wind"."""
        for spelling in reversed(spellings_of(tidy(name))):
            hits = self.answers.named(spelling).items() if spelling else ()
            if found := {one: text for one, text in hits if may_be_short_for(spelling, text)}:
                return found
        return {}

    def _places_named(self, name: str) -> dict[str, str]:
        base = split_place(tidy(name))[0]
        hits = self.answers.named(base).items() if base else ()
        return {item_id: text for item_id, text in hits if name_key(base) in keys_of(text)}

    def _add_neighbours(self, places: list[Place]) -> None:
        """A search by name misses a church that has a hundred namesakes, or is spelt otherwise."""
        around = {
            place: self.answers.around(place.latitude, place.longitude)
            for place in self.progress.over("Searching around places", places)
            if place.latitude is not None and place.longitude is not None
        }
        self.progress.begin("Fetching what is around them")
        found = self.answers.items(set().union(*around.values()))
        for place, ids in around.items():
            name = tidy(split_place(place.name)[0])
            for item_id in found.keys() & ids:
                theirs = [*found[item_id]["labels"].values(), *found[item_id]["aliases"]]
                if any(resemble(name_key(name), name_key(other)) for other in theirs):
                    self._keep(item_id, found[item_id], _OF_PLACES)
                    self._extra[found[item_id]["id"]].add((f"{SKOS}hiddenLabel", Literal(name)))

    def _follow(
        self, start: Collection[str], along: Collection[Relation], kept: Collection[Relation]
    ) -> list[str]:
        """Keep what these items' kept relations lead to, and return its ids."""
        ends = set().union(
            *(_targets([self.items[one]], self._kept[one].intersection(along)) for one in start)
        )
        found = self.answers.items(ends)
        for item_id, item in found.items():
            self._keep(item_id, item, kept)
        return [item["id"] for item in found.values()]

    def _keep(
        self, item_id: str, item: Summary, relations: Iterable[Relation], *names: str
    ) -> None:
        """It was found by `names`, which may be in languages that are not kept."""
        self.items[item["id"]] = item
        self._kept[item["id"]].update(relations)
        if item_id != item["id"]:
            self._extra[item["id"]].add((SAME_AS, NamedNode(WIKIDATA + item_id)))
        for name in names:
            self._extra[item["id"]].add((f"{SKOS}altLabel", Literal(name)))


def _item_id(iri: str) -> list[str]:
    """Return the one id in a Wikidata IRI, or none."""
    return [match[1]] if (match := _ITEM_KEY.fullmatch(key_of(iri.strip()))) else []


def _decided(subject: Subject) -> list[str]:
    """Return what curators chose under Links, which a new name would no longer find."""
    links = Link.objects.filter(subject=subject).exclude(decision="")
    return [
        one for key in links.values_list("decision", flat=True) for one in _item_id(iri_of(key))
    ]


def _targets(items: Iterable[Summary], relations: Collection[Relation]) -> set[str]:
    return {
        value
        for item in items
        for prop, values in item["values"].items()
        if _RELATION_OF.get(prop) in relations
        for value in values
    }


def _classes(item: Summary) -> set[str]:
    return _targets([item], [Relation.IS_A])


def _kinds(classes: Iterable[str]) -> set[Kind]:
    return {KINDS[key] for one in classes if (key := f"wd:{one}") in KINDS}


def _has_musical_job(item: Summary, jobs: dict[str, Summary]) -> bool:
    return any(
        f"wd:{job}" in MUSICAL_OCCUPATIONS
        or (job in jobs and MUSICAL_ROLE.search(jobs[job]["labels"].get("en", "")))
        for job in _targets([item], [Relation.OCCUPATION])
    )


def _is_somewhere(item: Summary) -> bool:
    """The painting "Westminster Abbey" hangs in London, but has no position or district."""
    if item["position"] or "P131" in item["values"] or Kind.BUILDING in _kinds(_classes(item)):
        return True
    return not _classes(item)


def _distance_m(place: Place, item: Summary) -> float | None:
    if place.latitude is None or place.longitude is None or not item["position"]:
        return None
    return distance_m(place.latitude, place.longitude, *item["position"])


def _statements(item: Summary, kept: set[Relation]) -> Iterator[tuple[str, Literal | NamedNode]]:
    """Yield predicates and objects, as Wikidata's own RDF has them."""
    for language, label in sorted(item["labels"].items()):
        yield f"{RDFS}label", Literal(label, language=language)
    # A town's or a genre's other names are loose, and would match what they should not.
    if any(kept.issuperset(one) for one in (_OF_NAMESAKES, _OF_PLACES)):
        yield from ((f"{SKOS}altLabel", Literal(alias)) for alias in item["aliases"])
        yield SITELINKS, Literal(item["sitelinks"])
    if Relation.NUMBERED in kept:  # P528 is often a bare "244", and "BWV 244" an alias.
        yield from ((WDT + _PROPERTY_OF[Relation.NUMBERED], Literal(a)) for a in item["aliases"])
    if item["position"] and Relation.POSITION in kept:
        latitude, longitude = item["position"]
        yield WDT + _PROPERTY_OF[Relation.POSITION], Literal(f"Point({longitude:f} {latitude:f})")
    for prop, values in sorted(item["values"].items()):
        if (relation := _RELATION_OF.get(prop)) not in kept:
            continue
        if relation is Relation.PICTURE:
            yield WDT + prop, NamedNode(COMMONS_FILE + quote(values[0]))
        elif relation in _TEXTS:
            yield from ((WDT + prop, Literal(value)) for value in values)
        else:
            yield from ((WDT + prop, NamedNode(WIKIDATA + value)) for value in values)
