"""Curators' pins and bans, as they bear on one place."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from django.db.models import Q

from apps.catalog.models import Place
from apps.catalog.policies import Governed, MusicPolicy, Sensitivity
from apps.core.batches import batches
from apps.recommendations.cards import Card
from apps.recommendations.models import Rule
from apps.recommendations.scopes import Scope

Target = tuple[str, int]  # Such as ("musician", 7).
Row = tuple[Any, ...]

_RULES = Rule.objects.order_by("position", "pk").values_list(
    "place", "city", "place_kind", "country", "kind", "note", *Rule.TARGETS
)


@dataclass(frozen=True)
class Rules:
    pins: Sequence[Target] = ()  # In order.
    bans: frozenset[Target] = frozenset()
    notes: Mapping[Target, str] = field(default_factory=dict)  # Of the pins that have one.
    chosen_ids: frozenset[int] = frozenset()  # The tracks pinned by name for this very place.

    @cached_property
    def banned_track_ids(self) -> frozenset[int]:
        return frozenset(pk for kind, pk in self.bans if kind == "track")

    @cached_property
    def wide_bans(self) -> frozenset[Target]:
        """Those of musicians, genres and tags."""
        return frozenset(ban for ban in self.bans if ban[0] != "track")

    @cached_property
    def stamp(self) -> str:
        """A stored ranking with another stamp was made under other rules.

        The ban of one track is no part of it, since that leaves most rankings as they are.
        """
        if not (self.pins or self.wide_bans):
            return ""
        return f"{zlib.crc32(repr([self.pins, sorted(self.wide_bans)]).encode()):08x}"

    def banned_among(self, tracks: Collection[Card]) -> set[int]:
        """Judge tracks as they are now, which a stored or approved list cannot know."""
        if not self.bans:
            return set()
        return {pk for pk, traits in _traits(tracks, self.bans).items() if traits & self.bans}

    def notes_on(self, tracks: Collection[Card]) -> dict[int, str]:
        """Return, by the track's id, the public note of the first pin that has one and is about it.

        A pin of the track itself comes before any other.
        """
        notes = sorted(self.notes.items(), key=lambda pair: pair[0][0] != "track")
        return {
            pk: next((note for target, note in notes if target in traits), "")
            for pk, traits in _traits(tracks, self.notes).items()
        }


@dataclass(frozen=True)
class Restraint(Governed):
    """The part of a place's policy that says which kinds of track are fit for it."""

    sensitivity: str = ""
    suggested_sensitivity: str = Sensitivity.NONE.value
    music_policy: str = ""
    rules: Rules = field(default_factory=Rules)

    @property
    def is_instrumental(self) -> bool:
        return self.music_policy == MusicPolicy.INSTRUMENTAL

    @property
    def is_sensitive(self) -> bool:
        return self.sensitivity_in_force != Sensitivity.NONE

    @property
    def is_restrained(self) -> bool:
        """Is some music unfit for it, whatever a method or an option says?"""
        return self.is_instrumental or self.is_sensitive


def _traits(tracks: Collection[Card], asked: Iterable[Target]) -> dict[int, set[Target]]:
    """Return what a rule may name each track by. Tags are read only if they are asked about."""
    traits = {
        track.pk: {("track", track.pk)}
        | {("genre", genre_id) for genre_id in track.genres}
        | {("musician", musician_id) for musician_id in track.musicians}
        for track in tracks
    }
    if any(kind == "tag" for kind, _ in asked):
        from apps.tagging.profiles import load_profiles  # Few sites need numpy for this.

        profiles = load_profiles("track", list(traits))
        for track_id, its_traits in traits.items():
            its_traits |= {("tag", entry.tag.pk) for entry in profiles.of(track_id)}
    return traits


def rules_for(place_ids: Sequence[int]) -> list[Rules]:
    """Return each place's rules. The pins of a narrower scope come first."""
    written: dict[Scope, list[Row]] = defaultdict(list)
    for number, ids in enumerate(batches(set(place_ids))):
        for row in _RULES.filter(Q(place__in=ids) | (Q() if number else Q(place=None))):
            written[Scope.of(*row[:4])].append(row)
    if not written:
        return [Rules()] * len(place_ids)
    places: dict[int, Row] = {}
    if any(any(scope[1:]) for scope in written):  # Only these ask where a place is.
        whereabouts = Place.objects.order_by().values_list("pk", "city", "kind", "country")
        places = {r[0]: r for ids in batches(place_ids) for r in whereabouts.filter(pk__in=ids)}

    @cache
    def under(*scopes: Scope) -> Rules:
        return _combined(row for scope in scopes for row in written[scope])

    @cache
    def shared_by(*whereabouts: str) -> list[Scope]:
        return [scope for scope in Scope.of(None, *whereabouts).shared() if scope in written]

    def rules_at(pk: int) -> Rules:
        shared = shared_by(*places[pk][1:4]) if pk in places else shared_by("", "", "")
        return under(Scope(pk), *shared) if Scope(pk) in written else under(*shared)

    return [rules_at(pk) for pk in place_ids]


def _combined(rows: Iterable[Row]) -> Rules:
    pins: dict[Target, None] = {}
    bans, chosen_ids = set(), set()
    notes: dict[Target, str] = {}
    for place_id, _, _, _, kind, note, *ids in rows:
        target = next(pair for pair in zip(Rule.TARGETS, ids, strict=True) if pair[1])
        if kind == Rule.Kind.BAN:
            bans.add(target)
            continue
        pins[target] = None
        if note:
            notes.setdefault(target, note)
        if place_id and target[0] == "track":
            chosen_ids.add(target[1])
    return Rules(list(pins), frozenset(bans), notes, frozenset(chosen_ids))


def bans_everywhere() -> Rules:
    return Rules(bans=rules_for([0])[0].bans)  # No place has this id.
