"""Ties from the curator's own words, which need no graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Q

from apps.catalog.models import Credit, Place, Role, Track
from apps.knowledge.mentions.musicians import Candidate, Mention, NameIndex
from apps.knowledge.mentions.titles import TitleIndex
from apps.knowledge.models import RejectedTie


class Named(NamedTuple):
    """What one place's texts name, and what names it."""

    mentions: list[Mention]
    titles: dict[int, str]  # By the track's id: the city that it names, or "" for the place.

    def without(self, rejected: Collection[RejectedTie]) -> "Named":
        musician_ids = {tie.musician_id for tie in rejected}
        track_ids = {tie.track_id for tie in rejected}
        return Named(
            [mention for mention in self.mentions if mention.musician_id not in musician_ids],
            {pk: city for pk, city in self.titles.items() if pk not in track_ids},
        )


class Texts:
    """All the musicians' names and the tracks' titles, each indexed when first needed."""

    @cached_property
    def names(self) -> NameIndex:
        credited = Credit.objects.order_by().values_list("musician", "musician__name")
        counted = credited.annotate(
            composed=Count("pk", filter=Q(role=Role.COMPOSER)), tracks=Count("track", distinct=True)
        )
        return NameIndex(Candidate(pk, name, n > 0, tracks) for pk, name, n, tracks in counted)

    @cached_property
    def titles(self) -> TitleIndex:
        return TitleIndex(dict(Track.objects.music().order_by().values_list("pk", "title")))

    def about(self, place: Place, other_city_names: Iterable[str] = ()) -> Named:
        """In a title, a composer's surname is never a place: "Mozart" is not the café."""
        titles = {
            pk: city
            for city in dict.fromkeys([*other_city_names, place.city])
            for pk in self.titles.naming_city(city, place.country)
            if not self.names.is_composers_surname(city)
        }
        if not self.names.is_composers_surname(place.name):
            titles.update(dict.fromkeys(self.titles.naming_place(place.name), ""))
        mentions = self.names.find(place.name, place.description, kind=place.kind, city=place.city)
        return Named(mentions, titles)


def rejected_ties(places: Sequence[Place]) -> dict[int, list[RejectedTie]]:
    rejected = defaultdict(list)
    for tie in RejectedTie.objects.filter(place__in=[place.pk for place in places]):
        rejected[tie.place_id].append(tie)
    return rejected
