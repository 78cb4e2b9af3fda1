"""Ties from the curator's own words, which need no graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from django.db.models import Count, Max, Q, QuerySet

from apps.catalog.models import Credit, Place, Role, Track
from apps.core.batch_work import collection_paused
from apps.knowledge.mentions.musicians import Candidate, Mention, NameIndex, clues_in
from apps.knowledge.mentions.titles import TitleIndex, clues_to
from apps.knowledge.mentions.words import key_of
from apps.knowledge.models import RejectedTie


class Named(NamedTuple):
    """What one place's texts name, and what names it."""

    mentions: list[Mention]
    titles: dict[int, str]  # By the track's id: the city that it names, or "" for the place.
    premieres: Mapping[int, int] = {}  # By the track's id: who composed what was first heard there.

    def without(self, rejected: Collection[RejectedTie]) -> "Named":
        musician_ids = {tie.musician_id for tie in rejected}
        track_ids = {tie.track_id for tie in rejected}
        return Named(
            [mention for mention in self.mentions if mention.musician_id not in musician_ids],
            {pk: city for pk, city in self.titles.items() if pk not in track_ids},
            {pk: composer for pk, composer in self.premieres.items() if pk not in track_ids},
        )


@dataclass(frozen=True, eq=False)
class Texts:
    """The musicians' names and the tracks' titles."""

    names: NameIndex
    titles: TitleIndex

    @classmethod
    def read(cls) -> Self:
        titles = dict(Track.objects.music().order_by().values_list("pk", "title"))
        return cls(read_names(Credit.objects.all()), TitleIndex.of(titles))

    def about(self, place: Place, other_city_names: Iterable[str] = ()) -> Named:
        """In a title, a composer's surname is never a place: "Mozart" is not the café."""
        titles = {
            pk: city
            for city in dict.fromkeys([*other_city_names, place.city])
            for pk in self.titles.naming_city(city, place.country)
            if not self.names.is_composers_surname(city)
        }
        naming_it = self.titles.naming_place(place.name)
        if naming_it and not self.names.is_composers_surname(place.name):
            titles.update(dict.fromkeys(naming_it, ""))
        mentions = self.names.find(place.name, place.description, kind=place.kind, city=place.city)
        return Named(mentions, titles)


NO_TEXTS = Texts(NameIndex.of([]), TitleIndex.of({}))


def clues_for(place: Place, other_city_names: Iterable[str]) -> list[str]:
    """Return the clues of the only names and titles that can change what `about` finds."""
    clues = [*clues_in(place.name, place.description), f"name {key_of(place.name)}"]
    for city in {*other_city_names, place.city}:
        clues += [f"name {key_of(city)}", *clues_to(city, is_city=True)]
    return clues + clues_to(place.name, is_city=False)


@collection_paused()
def read_names(credits: QuerySet[Credit]) -> NameIndex:
    """Take all the credits of some musicians."""
    credited = credits.order_by().values_list("musician")
    counted = credited.annotate(
        name=Max("musician__name"),  # Grouping by it too would sort all the credits.
        composed=Count("pk", filter=Q(role=Role.COMPOSER)),
        tracks=Count("track", distinct=True),
    )
    return NameIndex.of(Candidate(pk, name, n > 0, tracks) for pk, name, n, tracks in counted)


def rejected_ties(places: Sequence[Place]) -> dict[int, list[RejectedTie]]:
    rejected = defaultdict(list)
    for tie in RejectedTie.objects.filter(place__in=[place.pk for place in places]):
        rejected[tie.place_id].append(tie)
    return rejected
