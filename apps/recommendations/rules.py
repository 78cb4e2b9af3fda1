"""Curators' pins and bans, as they bear on one place."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from apps.recommendations import sql
from apps.recommendations.cards import Card
from apps.recommendations.models import Rule

Target = tuple[str, int]  # Such as ("musician", 7).

RULES = """
    SELECT place_id, kind, note, track_id, musician_id, genre_id, tag_id
    FROM recommendations_rule
    WHERE place_id IS NULL OR place_id IN ({ids}) ORDER BY position, id
"""


@dataclass(frozen=True)
class Rules:
    pins: Sequence[Target] = ()  # In order.
    bans: frozenset[Target] = frozenset()
    notes: Mapping[Target, str] = field(default_factory=dict)  # Of the pins that have one.
    chosen_ids: frozenset[int] = frozenset()  # The tracks pinned by name for this very place.

    @cached_property
    def stamp(self) -> str:
        """A stored ranking with another stamp was made under other rules."""
        if not (self.pins or self.bans):
            return ""
        return f"{zlib.crc32(repr([self.pins, sorted(self.bans)]).encode()):08x}"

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


def _traits(tracks: Collection[Card], asked: Iterable[Target]) -> dict[int, set[Target]]:
    """Return what a rule may name each track by. Tags are read only if they are asked about."""
    traits = {
        track.pk: {("track", track.pk), ("genre", track.genre_id or 0)}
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
    """Return each place's rules. Its own pins come before those for every place."""
    pins: dict[int | None, dict[Target, None]] = defaultdict(dict)
    bans: dict[int | None, dict[Target, None]] = defaultdict(dict)
    notes: dict[int | None, dict[Target, str]] = defaultdict(dict)
    for place_id, kind, note, *ids in sql.rows_for(RULES, place_ids):
        target = next(pair for pair in zip(Rule.TARGETS, ids, strict=True) if pair[1])
        (pins if kind == Rule.Kind.PIN else bans)[place_id][target] = None
        if note and kind == Rule.Kind.PIN:
            notes[place_id].setdefault(target, note)
    common = Rules(list(pins[None]), frozenset(bans[None]), notes[None])
    return [
        Rules(
            [*pins[pk], *common.pins],
            common.bans.union(bans[pk]),
            {**notes[pk], **common.notes, **notes[pk]},
            frozenset(track_id for kind, track_id in pins[pk] if kind == "track"),
        )
        if pk in pins or pk in bans
        else common
        for pk in place_ids
    ]


def bans_everywhere() -> Rules:
    return Rules(bans=rules_for([0])[0].bans)  # No place has this id.
