"""The catalogue's musicians as they were last linked, in arrays that processes can share."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, Self

import msgspec
import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from apps.core.array_tables import Directory, Ids, RowIndex
from apps.core.batch_work import collection_paused
from apps.core.batches import batches
from apps.core.lookups import Among
from apps.knowledge.models import AddedFact, Era, Link, Weighting
from apps.knowledge.rdf.names import name_key
from apps.knowledge.spreading.eras import Eras, Period
from apps.knowledge.spreading.profiles import MusicianProfile, Statement, Tie
from apps.knowledge.spreading.scores import Fans, Scorer
from apps.knowledge.spreading.weights import Weights

CURATOR = "a curator"
BATCH, REMEMBERED = 5000, 20_000


class Member(NamedTuple):
    profile: MusicianProfile
    graph_keys: list[str]

    @property
    def site_keys(self) -> list[str]:
        ties = (tie.areas for tie in self.profile.ties)
        return [site_key(own[1], larger[0]) for own, *above in ties for larger in above]


UNLINKED = Member(MusicianProfile("", [], []), [])
_decode = msgspec.json.Decoder(Member).decode
_name_key = lru_cache(REMEMBERED)(name_key)


def current_eras() -> Eras:
    return Eras(era.period for era in Era.objects.all())


def place_key(place_id: int) -> str:
    return f"place:{place_id}"


def city_key(name: str, country: str) -> str:
    """Where a curator's tie to a city ends. With no country, it is to any city of that name."""
    return f"city:{country}:{_name_key(name)}"


def site_key(name: str, larger_area: str) -> str:
    return f"{_name_key(name)} in {larger_area}"


@dataclass(frozen=True, eq=False)
class Roster:
    """Some musicians, with the eras and the weights by which they are scored."""

    ids: Ids
    members: Directory
    fans: Fans
    periods: list[Period]
    weights: Weights

    @classmethod
    def read(
        cls, musician_ids: Sequence[int], weights: Weights | None = None, eras: Eras | None = None
    ) -> Self:
        weights, eras = weights or Weighting.current(), eras or current_eras()
        parts = [_part(ids, eras, weights) for ids in list(batches(musician_ids, BATCH)) or [[]]]
        directories, fans = zip(*parts, strict=True)
        indices = np.split(np.arange(len(musician_ids)), range(BATCH, len(musician_ids), BATCH))
        everyone = np.array(musician_ids, np.int64)
        joined = Directory.joined(directories), Fans.joined(fans, indices)
        return cls(everyone, *joined, eras.periods, weights)

    def updated(self, ids: Ids, changed_ids: Collection[int]) -> Self:
        """Return a roster of `ids`, having read only the changed. Whoever came or went is one."""
        index, changed = RowIndex.of(ids), np.fromiter(changed_ids, np.int64)
        fresh = self.read(np.intersect1d(changed, ids).tolist(), self.weights, Eras(self.periods))
        kept = np.where(np.isin(self.ids, changed), -1, index.find(self.ids))
        return replace(
            self,
            ids=ids,
            members=Directory.joined([self.members.without(changed_ids), fresh.members]),
            fans=Fans.joined([self.fans, fresh.fans], [kept, index.find(fresh.ids)]),
        )

    @cached_property
    def index(self) -> RowIndex:
        return RowIndex.of(self.ids)

    @cached_property
    def scorer(self) -> Scorer:
        profiles = _Profiles(self.ids, self._member)
        return Scorer(profiles, self.fans, Eras(self.periods), self.weights)

    def areas(self) -> set[str]:
        """Return the keys of everywhere that these musicians are tied to."""
        return {key for pk in self.ids.tolist() for key in self._areas_of(pk)}

    def sites_named(self, name: str, larger_area: str) -> set[str]:
        """Return the keys of what has this name, lies in that area, and has a musician's tie."""
        key = site_key(name, larger_area)
        ties = (tie for pk in self.members.find(key) for tie in self._member(pk).profile.ties)
        return {
            site
            for (site, its_name, _), *above in (tie.areas for tie in ties)
            if any(site_key(its_name, larger) == key for larger, _, _ in above)
        }

    def has_key(self, key: str) -> bool:
        """Is one of them this entity of the graph?"""
        return bool(self.linked_to(key))

    def linked_to(self, key: str) -> list[int]:
        return [pk for pk in self.members.find(key) if key in self._member(pk).graph_keys]

    def clues_of(self, musician_id: int) -> list[str]:
        member = self._member(musician_id)
        return [*self._areas_of(musician_id), *member.site_keys, *member.graph_keys]

    def _areas_of(self, musician_id: int) -> list[str]:
        return [key for tie in self._member(musician_id).profile.ties for key, _, _ in tie.areas]

    @cached_property
    def _member(self) -> Callable[[int], Member]:
        return lru_cache(REMEMBERED)(partial(_member, self.members))


def _member(members: Directory, pk: int) -> Member:
    return _decode(record) if (record := members.get(pk)) else UNLINKED


@dataclass(eq=False)
class _Profiles(Sequence[MusicianProfile]):
    """Each is decoded when it is asked for."""

    ids: Ids
    member: Callable[[int], Member]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: int) -> MusicianProfile:  # type: ignore[override]
        return self.member(self.ids.item(index)).profile


@collection_paused()
def _part(musician_ids: Sequence[int], eras: Eras, weights: Weights) -> tuple[Directory, Fans]:
    members = list(_read(musician_ids))
    filed = Directory.of(
        (pk, msgspec.json.encode(member), [*member.graph_keys, *member.site_keys])
        for pk, member in zip(musician_ids, members, strict=True)
    )
    return filed, Fans.of([member.profile for member in members], eras, weights)


def _read(musician_ids: Sequence[int]) -> Iterator[Member]:
    """Yield each one's profile from the graph, with the facts that curators added."""
    links = Link.objects.filter(Among("musician", musician_ids), profile__isnull=False).order_by()
    texts = links.values_list("musician", Cast("profile", TextField()), Cast("keys", TextField()))
    linked = {pk: _decode(f"[{profile},{keys}]") for pk, profile, keys in texts}
    added = defaultdict(list)
    facts = AddedFact.objects.filter(Among("musician", musician_ids))
    for fact in facts.select_related("musician", "place").order_by("relation", "pk"):
        added[fact.musician_id].append(fact)
    for pk in musician_ids:
        profile, keys = linked.get(pk, UNLINKED)
        for fact in added.get(pk, ()):
            said = Statement(f"{CURATOR}: {fact.note}" if fact.note else CURATOR)
            if place := fact.place:
                area = place_key(place.pk), place.name, 0
            else:
                area = city_key(fact.city, fact.country), fact.city, 0
            tie = Tie(fact.relation, [area], bool(place), said, fact.public_note)
            name = profile.name if pk in linked else fact.musician.name
            profile = profile._replace(name=name, ties=[*profile.ties, tie])
        yield Member(profile, keys)
