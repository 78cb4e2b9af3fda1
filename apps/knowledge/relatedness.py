"""How related the catalogue's musicians are to its places, and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from apps.catalog.models import Credit, Place
from apps.core.batches import batches
from apps.core.json_rows import json_rows
from apps.knowledge.graph.atlas import NAME, Level
from apps.knowledge.links import Linker
from apps.knowledge.mentions.texts import Named, Texts, rejected_ties
from apps.knowledge.models import AddedFact, Era, Link, RejectedTie, Subject, Weighting
from apps.knowledge.rdf.names import name_key
from apps.knowledge.rdf.vocabulary import Bond
from apps.knowledge.spreading.eras import Eras
from apps.knowledge.spreading.paths import Ground, grounds_for, paths_to, what_is_missing
from apps.knowledge.spreading.profiles import (
    PLACE,
    Edge,
    MusicianProfile,
    PlaceProfile,
    Statement,
    Stop,
    Tie,
)
from apps.knowledge.spreading.scores import Scored, Scorer
from apps.knowledge.spreading.strengths import UNTIED, Ties, graph_ties
from apps.knowledge.spreading.weights import Weights

CURATOR = "a curator"
UNLINKED = MusicianProfile("", [], [])
# The strength of a tie from the curator's own words. One of 0.5 or more opens a list.
MENTIONS = {Bond.NAME: 1.0, Bond.MENTION: 0.4}
PLACE_IN_TITLE, CITY_IN_TITLE = 0.9, 0.6


class Related:
    """One place's ties to the snapshot's musicians and tracks, which are given by index.

    `scores` is the graph's alone, and zero is unrelated. `ties` adds the curator's own words.
    """

    def __init__(
        self, snapshot: "Relatedness", place: Place, scored: Scored, rejected: Sequence[RejectedTie]
    ) -> None:
        self.scored, self.scores, self.musician_ids = scored, scored.scores, snapshot.musician_ids
        self._snapshot, self._place, self._rejected = snapshot, place, rejected
        self._grounds: dict[int, list[Ground]] = {}

    @cached_property
    def named(self) -> Named:
        stops = self.scored.place.stops
        towns = [stop.name for stop in stops if stop.level == Level.TOWN]
        named = self._snapshot.texts.about(self._place, towns)
        return named.without(self._rejected) if self._rejected else named

    @cached_property
    def mentioned(self) -> dict[int, Bond]:
        index_of = self._snapshot.musician_index
        return {index_of[pk]: bond for pk, bond, _ in self.named.mentions if pk in index_of}

    @cached_property
    def titled(self) -> dict[int, str]:
        """The tracks whose titles name the place (""), or else its city (that name)."""
        if not (titles := self.named.titles):
            return {}
        index_of = self._snapshot.track_index
        return {index_of[pk]: city for pk, city in titles.items() if pk in index_of}

    @cached_property
    def ties(self) -> Ties:
        own, city, distant, *_ = graph_ties(self.scored)
        titled = self.titled.items()
        return Ties(
            own.also({index: MENTIONS[bond] for index, bond in self.mentioned.items()}),
            city,
            distant,
            UNTIED.also({index: PLACE_IN_TITLE for index, town in titled if not town}),
            UNTIED.also({index: CITY_IN_TITLE for index, town in titled if town}),
        )

    def reasons(self, index: int) -> list[str]:
        """Return the graph's every path to this musician, as sentences for curators."""
        return [path.sentence for path in paths_to(self.scored, index)]

    def grounds(self, index: int) -> list[Ground]:
        """Return what a visitor may be told of this musician by the graph, the best first."""
        if index not in self._grounds:
            self._grounds[index] = grounds_for(self.scored, index)
        return self._grounds[index]

    @property
    def missing(self) -> str:
        """What the place lacks, or nothing if the graph relates some musician to it."""
        return "" if self.scores.any() else what_is_missing(self.scored)


class Relatedness:
    """A snapshot of these musicians as last linked, of the eras and of the weights.

    It never changes, so threads may share it.
    """

    def __init__(
        self,
        musician_ids: Sequence[int],
        weights: Weights | None = None,
        *,
        track_ids: Sequence[int] = (),
        texts: Texts | None = None,
    ) -> None:
        self.track_ids, self.texts = track_ids, texts or Texts()
        self.musician_ids = [int(pk) for pk in musician_ids]
        profiles: dict[int | None, MusicianProfile] = {}
        self.graph_keys: set[str] = set()
        for ids in batches(self.musician_ids, 5000):
            links = Link.objects.filter(musician__in=ids, profile__isnull=False).order_by()
            for pk, profile, keys in json_rows(links, "musician", "profile", "keys"):
                profiles[pk] = MusicianProfile.from_json(profile)
                self.graph_keys.update(keys)
        self._with_added_facts = set()
        for fact in AddedFact.objects.select_related("musician", "place").order_by("relation"):
            profile = profiles.get(fact.musician_id) or UNLINKED._replace(name=fact.musician.name)
            said = Statement(f"{CURATOR}: {fact.note}" if fact.note else CURATOR)
            tie = Tie(fact.relation, [(_key(fact.place_id), fact.place.name, 0)], True, said)
            profiles[fact.musician_id] = profile._replace(ties=[*profile.ties, tie])
            self._with_added_facts.add(fact.place_id)
        areas = {tie.areas[0][0]: tie.areas for one in profiles.values() for tie in one.ties}
        self._areas_named: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for key, ((_, name, _), *above) in sorted(areas.items()):
            self._areas_named[name_key(name)][key] = [area[0] for area in above]
        self._scorer = Scorer(
            [profiles.get(pk, UNLINKED) for pk in self.musician_ids],
            current_eras(),
            weights or Weighting.current(),
        )

    @cached_property
    def musician_index(self) -> dict[int, int]:
        return {pk: index for index, pk in enumerate(self.musician_ids)}

    @cached_property
    def track_index(self) -> dict[int, int]:
        return {pk: index for index, pk in enumerate(self.track_ids)}

    def areas(self) -> set[str]:
        """Return the keys of everywhere that these musicians are tied to."""
        ties = (tie for musician in self._scorer.musicians for tie in musician.ties)
        return {key for tie in ties for key, _, _ in tie.areas}

    def for_places(self, places: Sequence[Place]) -> Iterator[Related]:
        linker = Linker()
        for batch in batches(places):
            rejected = rejected_ties(batch)
            for place, profile in zip(batch, linker.profiles(batch), strict=True):
                yield self.for_profile(place, profile, rejected.get(place.pk, ()))

    def for_profile(
        self, place: Place, profile: PlaceProfile, rejected: Sequence[RejectedTie] = ()
    ) -> Related:
        sites = dict.fromkeys(self._twins_of(profile), NAME)
        if place.pk in self._with_added_facts:
            sites[_key(place.pk)] = CURATOR
        if sites:
            stops = [Stop(key, place.name, Level.SITE, 0) for key in sites]
            edges = [Edge(PLACE, key, False, Statement(source)) for key, source in sites.items()]
            profile = profile._replace(stops=profile.stops + stops, edges=profile.edges + edges)
        return Related(self, place, self._scorer.score(profile), rejected)

    def _twins_of(self, profile: PlaceProfile) -> Iterator[str]:
        """Yield what musicians are tied to that has the place's name, and is in its town.

        Linking passes over such a thing if the graph does not say that it is a building.
        """
        levels = {stop.key: stop.level for stop in profile.stops}
        for key, above in self._areas_named.get(name_key(profile.name), {}).items():
            if key not in levels and any(levels.get(larger) == Level.TOWN for larger in above):
                yield key


def places_by_area() -> dict[str, list[int]]:
    """Return the ids of the places at each site and in each town, by its key."""
    found = defaultdict(list)
    links = Link.objects.filter(subject=Subject.PLACE, profile__isnull=False).order_by()
    for pk, profile in json_rows(links, "place", "profile"):
        found[_key(pk)].append(pk)
        for stop in PlaceProfile.from_json(profile).stops:
            if stop.level in (Level.SITE, Level.TOWN):
                found[stop.key].append(pk)
    return dict(found)


def musicians_with_tracks() -> list[int]:
    return list(
        Credit.objects.order_by("musician_id").values_list("musician", flat=True).distinct()
    )


def current_eras() -> Eras:
    return Eras(era.period for era in Era.objects.all())


def _key(place_id: int) -> str:
    return f"place:{place_id}"
