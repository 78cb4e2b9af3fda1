"""Curators' pins and bans, as they bear on one place."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Q

from apps.catalog.models import Place, Track
from apps.recommendations.models import Rule

Target = tuple[str, int]  # Such as ("musician", 7).


@dataclass(frozen=True)
class Rules:
    pins: Sequence[Target]  # In order.
    bans: frozenset[Target]

    @property
    def stamp(self) -> str:
        """A stored ranking with another stamp was made under other rules."""
        text = repr([self.pins, sorted(self.bans)])
        return f"{zlib.crc32(text.encode()):08x}" if self.pins or self.bans else ""

    def banned_among(self, tracks: Sequence[Track]) -> set[int]:
        """Judge tracks as they are now, which a stored or approved list cannot know."""
        traits = {
            track.pk: {("track", track.pk), ("genre", track.genre_id)}
            | {("musician", credit.musician_id) for credit in track.credits.all()}
            for track in tracks
        }
        if any(kind == "tag" for kind, _ in self.bans):
            from apps.tagging.profiles import load_profiles  # Few sites need numpy for this.

            profiles = load_profiles("track", list(traits))
            for track_id, its_traits in traits.items():
                its_traits |= {("tag", entry.tag.pk) for entry in profiles.of(track_id)}
        return {track_id for track_id, its_traits in traits.items() if its_traits & self.bans}


def rules_for(places: Iterable[Place]) -> list[Rules]:
    """Return each place's rules. Its own pins come before those for every place."""
    place_ids = [place.pk for place in places]
    found: dict[tuple[int | None, str], list[Target]] = defaultdict(list)
    applying = Rule.objects.filter(Q(place=None) | Q(place__in=place_ids))
    for place_id, kind, *ids in applying.values_list("place", "kind", *Rule.TARGETS):
        found[place_id, kind] += [t for t in zip(Rule.TARGETS, ids, strict=True) if t[1]]
    return [
        Rules(
            pins=found[place_id, Rule.Kind.PIN] + found[None, Rule.Kind.PIN],
            bans=frozenset(found[place_id, Rule.Kind.BAN] + found[None, Rule.Kind.BAN]),
        )
        for place_id in place_ids
    ]
