"""How related the catalogue's musicians are to its places, and why."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from apps.catalog.models import Credit, Place
from apps.core.array_tables import Directory, RowIndex
from apps.core.batch_work import collection_paused
from apps.core.batches import batches
from apps.core.json_rows import json_rows
from apps.knowledge.graph.atlas import NAME, Level
from apps.knowledge.links import Linker
from apps.knowledge.mentions.texts import NO_TEXTS, Named, Texts, clues_for, rejected_ties
from apps.knowledge.mentions.works import is_title_of
from apps.knowledge.models import Link, RejectedTie, Subject
from apps.knowledge.rdf.vocabulary import Bond
from apps.knowledge.roster import CURATOR, Roster, city_key, place_key, site_key
from apps.knowledge.spreading.paths import Ground, grounds_for, paths_to, what_is_missing
from apps.knowledge.spreading.profiles import PLACE, Edge, PlaceProfile, Statement, Stop, Work
from apps.knowledge.spreading.scores import Floats, Scored, number_of
from apps.knowledge.spreading.strengths import UNTIED, Ties, graph_ties
from apps.knowledge.spreading.weights import Weights

# The strength of a tie from the curator's own words. One of 0.5 or more opens a list.
MENTIONS = {Bond.NAME: 1.0, Bond.MENTION: 0.4}
PLACE_IN_TITLE, CITY_IN_TITLE = 0.9, 0.6
PREMIERE = (
    1.25  # Past the strongest tie of a musician, so that the work leads its composer's others.
)


class Related:
    """One place's ties to the snapshot's musicians and tracks, which are given by index.

    `scores` is the graph's alone, and zero is unrelated. `ties` adds the curator's own words.
    """

    def __init__(
        self, snapshot: "Relatedness", place: Place, scored: Scored, rejected: Sequence[RejectedTie]
    ) -> None:
        self.scored, self.musician_id = scored, snapshot.roster.ids.item
        self._snapshot, self._place, self._rejected = snapshot, place, rejected
        self._grounds: dict[int, list[Ground]] = {}
        self._towns = [stop for stop in scored.place.stops if stop.level == Level.TOWN]

    @property
    def scores(self) -> Floats:
        return self.scored.scores

    @cached_property
    def named(self) -> Named:
        named = self._snapshot.texts.about(self._place, [town.name for town in self._towns])
        if works := self.scored.place.works:
            named = named._replace(premieres=self._snapshot.recordings_of(works))
        return named.without(self._rejected) if self._rejected else named

    @cached_property
    def mentioned(self) -> dict[int, Bond]:
        index_of = self._snapshot.roster.index
        return {index_of[pk]: bond for pk, bond, _ in self.named.mentions if pk in index_of}

    @cached_property
    def titled(self) -> dict[int, str]:
        """The tracks whose titles name the place (""), or else its city (that name)."""
        if not (titles := self.named.titles):
            return {}
        index_of = self._snapshot.track_index
        return {index_of[pk]: city for pk, city in titles.items() if pk in index_of}

    @cached_property
    def premiered(self) -> dict[int, int]:
        """The tracks of works that were first heard here, each with its composer's id."""
        index_of = self._snapshot.track_index
        return {index_of[pk]: who for pk, who in self.named.premieres.items() if pk in index_of}

    @cached_property
    def ties(self) -> Ties:
        own, city, distant, *_ = graph_ties(self.scored)
        titled = self.titled.items()
        return Ties(
            own.also({index: MENTIONS[bond] for index, bond in self.mentioned.items()}),
            city,
            distant,
            UNTIED.also(
                {index: PLACE_IN_TITLE for index, town in titled if not town}
                | dict.fromkeys(self.premiered, PREMIERE)
            ),
            UNTIED.also({index: CITY_IN_TITLE for index, town in titled if town}),
        )

    def read_texts(self) -> None:
        """Do now what `named` and `clues` would do when they are first asked for."""
        _ = self.named, self.clues

    @cached_property
    def clues(self) -> list[str]:
        """A track without one of these among `Relatedness.clues_of` it has only a wider tie."""
        place, profile = self._place, self.scored.place
        return [
            place_key(place.pk),
            *_cities_of(place, profile),
            *(key for work in profile.works for key in work.composers),
            *(f"musician {mention.musician_id}" for mention in self.named.mentions),
            *(stop.key for stop in profile.stops if stop.level == Level.SITE),
            *(site_key(profile.name, town.key) for town in self._towns),
            *clues_for(place, [town.name for town in self._towns]),
        ]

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


@dataclass(frozen=True, eq=False)
class Relatedness:
    """A snapshot of some musicians, and of the texts that may name a place or be named by it.

    It never changes, so threads may share it.
    """

    roster: Roster
    texts: Texts
    track_index: RowIndex

    @classmethod
    def read(
        cls,
        musician_ids: Sequence[int],
        weights: Weights | None = None,
        *,
        track_ids: Sequence[int] = (),
        texts: Texts = NO_TEXTS,
    ) -> Self:
        return cls(Roster.read(musician_ids, weights), texts, RowIndex.of(track_ids))

    def clues_of(
        self, track_ids: Collection[int], musician_ids: Collection[int], other: Self
    ) -> set[str]:
        """Return what may tie these tracks and musicians to a place itself, or to its words.

        `other` is the snapshot from before or after they changed.
        """
        clues = set().union(*map(self.texts.titles.clues_of, track_ids))
        for pk in musician_ids:
            clues.add(f"musician {pk}")
            clues.update(self.texts.names.clues_of(pk, other.texts.names), self.roster.clues_of(pk))
        return clues

    def recordings_of(self, works: Sequence[Work]) -> dict[int, int]:
        """Return the ids of the tracks of these works, each with its composer's."""
        composed = defaultdict(list)
        for work in works:
            for pk in {pk for key in work.composers for pk in self.roster.linked_to(key)}:
                composed[pk].append(work)
        credits = Credit.objects.filter(musician__in=composed).order_by("musician")
        return {
            track_id: pk
            for pk, track_id, title in credits.values_list("musician", "track", "track__title")
            if any(is_title_of(title, work.names, work.numbers) for work in composed[pk])
        }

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
        if self.roster.fans.has(number_of(place_key(place.pk))):
            sites[place_key(place.pk)] = CURATOR
        stops = [Stop(key, place.name, Level.SITE, 0) for key in sites]
        for key, name in _cities_of(place, profile).items():
            if self.roster.fans.has(number_of(key)):
                stops.append(Stop(key, name, Level.TOWN, 0))
        if stops:
            edges = [Edge(PLACE, s.key, False, Statement(sites.get(s.key, CURATOR))) for s in stops]
            profile = profile._replace(stops=profile.stops + stops, edges=profile.edges + edges)
        return Related(self, place, self.roster.scorer.score(profile), rejected)

    def _twins_of(self, profile: PlaceProfile) -> list[str]:
        """Return what musicians are tied to that has the place's name, and is in its town.

        Linking passes over such a thing if the graph does not say that it is a building.
        """
        towns = [stop.key for stop in profile.stops if stop.level == Level.TOWN]
        found = {key for town in towns for key in self.roster.sites_named(profile.name, town)}
        return sorted(found.difference(stop.key for stop in profile.stops))


def _cities_of(place: Place, profile: PlaceProfile) -> dict[str, str]:
    """Return the names of its city, by the keys that a curator's ties to that may have."""
    names = [place.city, *(stop.name for stop in profile.stops if stop.level == Level.TOWN)]
    return {city_key(name, code): name for name in names if name for code in (place.country, "")}


@collection_paused()
def places_by_area() -> Directory:
    """Return the places, filed under the key of each one's site and town."""
    links = Link.objects.filter(subject=Subject.PLACE, profile__isnull=False).order_by()
    near = Level.SITE, Level.TOWN
    cities = {
        pk: [city_key(city, country), city_key(city, "")]
        for pk, city, country in Place.objects.exclude(city="").values_list("pk", "city", "country")
    }
    return Directory.of(
        (
            pk,
            b"",
            [
                place_key(pk),
                *cities.get(pk, ()),
                *(key for key, _, level, _ in stops if level in near),
            ],
        )
        for pk, (_, stops, *_) in json_rows(links, "place", "profile")
    )


def musicians_with_tracks() -> list[int]:
    return list(
        Credit.objects.order_by("musician_id").values_list("musician", flat=True).distinct()
    )
