"""Linking the catalogue's places and musicians to the graph, and keeping their profiles."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache

from django.db import transaction
from django.db.models import QuerySet

from apps.catalog.models import Credit, Musician, Place, Role
from apps.catalog.years import show_in_english
from apps.core.batch_work import collection_paused
from apps.core.bulk import upsert
from apps.core.json_rows import json_rows
from apps.core.lookups import Among
from apps.core.transactions import lock_rows
from apps.jobs.chunks import ChunkedWork, spread
from apps.jobs.progress import Progress
from apps.knowledge.graph.atlas import Atlas, Level
from apps.knowledge.matchers.matches import Match
from apps.knowledge.matchers.musicians import Credited, match_identifier, match_musician
from apps.knowledge.matchers.places import Town, match_place, match_town, town_of
from apps.knowledge.models import Link, Outcome, Subject
from apps.knowledge.rdf.iris import key_of, namespace_of
from apps.knowledge.rdf.vocabulary import TIES, WHEREABOUTS, Relation
from apps.knowledge.spreading.profile_reader import profile_musician, profile_place
from apps.knowledge.spreading.profiles import PlaceProfile
from apps.knowledge.stored_graph import StoredGraph

# Raise it when the same facts would give other links or profiles, so that all are made again.
VERSION = 5
LINKED_AT_ONCE = 500
PLACE_FIELDS = (
    *("name", "iri", "city", "country", "latitude", "longitude"),
    *("year", "year_precision", "style"),
)


def link_catalogue(progress: Progress, place_ids: Iterable[int] | None = None) -> None:
    """Bring the links up to date: of everything, or of these places only."""
    if place_ids is None:
        place_ids = Place.objects.values_list("pk", flat=True)
        link_musicians(progress, list(Musician.objects.order_by("pk").values_list("pk", flat=True)))
    spread(PlaceLinks(), list(place_ids), progress, stage="Linking places", size=LINKED_AT_ONCE)


def link_musicians(progress: Progress, musician_ids: Collection[int]) -> None:
    stage = "Linking musicians"
    spread(MusicianLinks(), list(musician_ids), progress, stage=stage, size=LINKED_AT_ONCE)


class PlaceLinks(ChunkedWork):
    def __init__(self) -> None:
        self._linker = Linker()

    def do(self, items: list[int], progress: Progress) -> None:
        places = list(Place.objects.filter(Among("pk", items)).only(*PLACE_FIELDS, "graph_types"))
        fresh = [link for _, links in self._linker.stale_places(places) for link in links]
        own = (link for link in fresh if link.subject == Subject.PLACE)
        types_of = self._linker.graph.types
        # First, since a run that is cut short does again only what has no fresh link.
        _save_types(places, {link.place_id: ", ".join(types_of(link.keys)) for link in own})
        _save(fresh, "place", Place.objects.all())


class MusicianLinks(ChunkedWork):
    def __init__(self) -> None:
        self._linker = Linker()

    @collection_paused()
    def do(self, items: list[int], progress: Progress) -> None:
        _save(list(self._linker.stale_musicians(items)), "musician", Musician.objects.all())


class Linker:
    """Works out links against one reading of the graph. It writes nothing."""

    def __init__(self) -> None:
        self.graph = StoredGraph()
        self.atlas = Atlas(self.graph)
        self._version = _digest(VERSION, self.graph.version)
        self._match_town = cache(lambda town: match_town(self.atlas, town))

    def profiles(self, places: Sequence[Place]) -> list[PlaceProfile]:
        """Return the stored profiles, or fresh ones for places that changed since their linking."""
        fresh = {id(place): links[0].profile for place, links in self.stale_places(places)}
        links = Link.objects.filter(Among("place", [p.pk for p in places]), subject=Subject.PLACE)
        stored = dict(json_rows(links.order_by(), "place", "profile"))
        # A place that was deleted a moment ago is in neither.
        found = (
            fresh.get(id(p)) or stored.get(p.pk) or self.place_links(p)[0].profile for p in places
        )
        return [PlaceProfile.from_json(profile) for profile in found]

    def stale_places(self, places: Sequence[Place]) -> Iterator[tuple[Place, list[Link]]]:
        stored = _stored("place", [place.pk for place in places])
        for place in places:
            own, city = stored[place.pk, Subject.PLACE], stored[place.pk, Subject.CITY]
            stamp = self._stamp([getattr(place, field) for field in PLACE_FIELDS], own, city)
            if stamp != own["stamp"]:
                yield place, self._link_place(place, stamp, own, city)

    def place_links(self, place: Place) -> list[Link]:
        """Return how a place and its city link now, whatever is stored."""
        stored = _stored("place", [place.pk])
        own, city = stored[place.pk, Subject.PLACE], stored[place.pk, Subject.CITY]
        return self._link_place(place, "", own, city)

    def stale_musicians(self, ids: Sequence[int]) -> Iterator[Link]:
        stored = _stored("musician", ids)
        genres, composers = defaultdict(set), set()
        credits = Credit.objects.filter(Among("musician", ids)).order_by().distinct()
        for musician_id, role, *names in credits.values_list(
            "musician", "role", "track__genre__name", "track__other_genres__genre__name"
        ):
            genres[musician_id].update(names)
            if role == Role.COMPOSER:
                composers.add(musician_id)

        musicians = Musician.objects.filter(Among("pk", ids))
        columns = ("pk", "name", "iri", "musicbrainz_id", "born")
        for pk, name, iri, mbid, born in list(musicians.values_list(*columns)):
            its_genres = tuple(sorted(filter(None, genres[pk])))
            credited = Credited(name, its_genres, pk in composers, mbid, born)
            before = stored[pk, Subject.MUSICIAN]
            if (stamp := self._stamp([credited, iri], before)) != before["stamp"]:
                link = Link(subject=Subject.MUSICIAN, musician_id=pk, name=name, stamp=stamp)
                match = match_identifier(self.graph, credited)
                if match.keys and not before["decision"]:  # A file's tags do not outrank a curator.
                    iri = iri if self._has(key_of(iri.strip())) else match.keys[0]
                if not match.candidates:
                    match = match_musician(self.graph, credited)
                self._settle(link, match, iri, before["decision"])
                if link.keys:
                    link.profile = profile_musician(self.atlas, link.keys, name)
                yield link

    def _link_place(
        self, place: Place, stamp: str, before: dict[str, str], city_before: dict[str, str]
    ) -> list[Link]:
        # With no graph there is nothing to find, so the gazetteer need not be loaded.
        town = Town()
        if not self.graph.is_empty:
            town = town_of(place.city, place.country, place.latitude, place.longitude)
        city = Link(subject=Subject.CITY, place_id=place.pk, name=place.city or town.name)
        # A decision about one city does not carry over to the next that is typed in.
        decision = city_before["decision"] if city_before["decided_name"] == city.name else ""
        self._settle(city, self._match_town(town), "", decision)

        own = Link(subject=Subject.PLACE, place_id=place.pk, name=place.name, stamp=stamp)
        latitude, longitude = place.latitude, place.longitude
        position = None if latitude is None or longitude is None else (latitude, longitude)
        match = match_place(self.atlas, place.name, town, tuple(city.keys), position)
        self._settle(own, match, place.iri, before["decision"])

        above = [step.area for step in self.atlas.ascend(own.keys) if step.level is Level.TOWN]
        if city.outcome == Outcome.REVIEW and (
            known := [area.key for area in above if area.key in city.candidates]
        ):
            city.keys, city.outcome = known, Outcome.BY_NAME
        # The graph knows a place's city better than its distance from a centre does.
        if (
            town.is_from_position
            and city.outcome != Outcome.BY_CURATOR
            and any(area.level is Level.TOWN for area in above)
        ):
            city.keys = [key for key in city.keys if key in {area.key for area in above}]
            city.outcome = Outcome.BY_NAME if city.keys else Outcome.ABSENT

        profile = profile_place(
            self.atlas,
            place.name,
            own.keys,
            town=town,
            town_keys=city.keys,
            year=place.year,
            style=place.style,
        )
        if place.year is not None and (precision := place.year_precision):
            words = show_in_english(place.year, precision)
            profile = profile._replace(year_precision=precision, vague_year=words)
        own.profile = profile if city.keys or above else profile._replace(gap=self._gap(city))
        return [own, city]

    def _settle(self, link: Link, match: Match, iri: str, decision: str) -> None:
        """An IRI that the graph has comes first, then a curator's decision, then the name."""
        link.candidates = list(match.candidates or match.keys)
        given = key_of(iri.strip())
        if given and self._has(given):
            # The name may find the same thing in another vocabulary.
            keys = list(match.keys) if given in match.keys else [given]
            link.outcome = Outcome.BY_IRI
        elif decision:
            keys, link.outcome = [decision] * (decision != Link.NONE), Outcome.BY_CURATOR
        else:
            # Beside an IRI, a namesake in the same vocabulary is something else.
            keys, link.candidates = (
                [key for key in found if not given or namespace_of(key) != namespace_of(given)]
                for found in (match.keys, link.candidates)
            )
            doubt = Outcome.REVIEW if link.candidates else Outcome.ABSENT
            link.outcome = Outcome.BY_NAME if keys else doubt
        link.keys = self.graph.same_as(keys)

    def _has(self, key: str) -> bool:
        return any(self.graph[twin].is_known for twin in self.graph.same_as([key])) or bool(
            self.graph.subjects((*TIES, *WHEREABOUTS), key)
        )

    def _gap(self, city: Link) -> str:
        if self.graph.is_empty:
            return "no knowledge graph has been imported"
        if not city.name:
            return "it has no city"
        if city.outcome == Outcome.REVIEW:
            return f"its city, {city.name}, is waiting in the list of links to review"
        return f"its city, {city.name}, is not in the knowledge graph"

    def _stamp(self, inputs: list[object], *stored: dict[str, str]) -> str:
        decisions = [(row["decision"], row["decided_name"]) for row in stored]
        return _digest(self._version, inputs, decisions)


def pictures_of(place_ids: Sequence[int]) -> dict[int, str]:
    """Return the name on Wikimedia Commons of the graph's picture of each place that has one."""
    graph = StoredGraph()
    links = Link.objects.filter(Among("place_id", place_ids), subject=Subject.PLACE).order_by()
    return {
        pk: name
        for pk, keys in links.values_list("place", "keys")
        for key in keys
        for name in graph[key][Relation.PICTURE]
    }


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def _stored(owner: str, ids: Sequence[int]) -> dict[tuple[int, str], dict[str, str]]:
    """Return each link's stamp and decision by its owner's id and its subject."""
    fields = ("stamp", "decision", "decided_name")
    found: dict[tuple[int, str], dict[str, str]] = defaultdict(lambda: dict.fromkeys(fields, ""))
    links = Link.objects.filter(Among(owner, ids)).order_by()
    for pk, subject, *values in links.values_list(owner, "subject", *fields):
        found[pk, subject] = dict(zip(fields, values, strict=True))
    return found


def _save_types(places: Sequence[Place], types: Mapping[int | None, str]) -> None:
    """Tell the catalogue what the graph says that its places are."""
    changed = [
        place for place in places if types.get(place.pk, place.graph_types) != place.graph_types
    ]
    for place in changed:
        place.graph_types = types[place.pk]
    if changed:
        Place.objects.bulk_update(changed, ["graph_types"])


def _save(links: list[Link], owner: str, owners: QuerySet[Place] | QuerySet[Musician]) -> None:
    if not links:
        return
    ids = [getattr(link, f"{owner}_id") for link in links]
    with transaction.atomic():
        # A curator may have deleted some while they were being linked.
        remaining = lock_rows(owners.filter(pk__in=ids))
        upsert(
            Link,
            [link for link, pk in zip(links, ids, strict=True) if pk in remaining],
            on=[owner, "subject"],
            update=["name", "outcome", "keys", "candidates", "profile", "stamp"],
        )
