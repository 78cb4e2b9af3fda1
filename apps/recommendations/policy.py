"""What may play at a place. Every way out asks this, at the moment of asking.

Silence comes first, then the place's policy and sensitivity, then its bans. Rights are the
track's own affair, and pins only reorder what is left.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
from django.db import models

from apps.catalog.models import Place
from apps.catalog.playback import Voice
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.batches import batches
from apps.recommendations.cards import Card
from apps.recommendations.genres import Manner, manner_of
from apps.recommendations.rules import Restraint, Rules, Target, rules_for


class Hold(models.TextChoices):
    """Why nothing at all plays at a place. Each label is fit for an app to show."""

    SILENCE = "silence", "This place is kept in silence, by choice. No music plays here."
    REMEMBRANCE = (
        "remembrance",
        "This is a place of remembrance. No music plays here unless a curator has approved it.",
    )
    UNAPPROVED = "unapproved", "No music plays here until a curator has approved it."
    UNCHECKED = "unchecked", "This place is still being checked. Ask again in a moment."


@dataclass(frozen=True)
class Policy(Restraint):
    """All that limits one place's music. The default is that of no place in particular."""

    approved_ids: Collection[int] | None = None

    @classmethod
    def for_proposals(cls, place: Place, rules: Rules) -> "Policy":
        """Return what a ranking must keep to. An approval is no part of that."""
        return cls(place.sensitivity, place.suggested_sensitivity, place.music_policy, rules)

    @property
    def needs_approval(self) -> bool:
        return self.policy_in_force == MusicPolicy.APPROVED_ONLY or not self.is_checked

    @property
    def hold(self) -> Hold | None:
        if self.music_policy == MusicPolicy.SILENCE:
            return Hold.SILENCE
        if self.approved_ids is not None or not self.needs_approval:
            return None
        if self.sensitivity_in_force == Sensitivity.REMEMBRANCE:
            return Hold.REMEMBRANCE
        return Hold.UNAPPROVED if self.music_policy == MusicPolicy.APPROVED_ONLY else Hold.UNCHECKED

    @property
    def terms(self) -> str:
        """Sum up what limits it, apart from rules and its list. Empty for an ordinary place."""
        if self.hold:
            return self.hold.value
        if self.is_restrained or self.needs_approval:
            return f"{self.sensitivity_in_force} {self.policy_in_force}"
        return ""

    @cached_property
    def stamp(self) -> str:
        """A stored ranking with another stamp was made under other rules or restraints."""
        if not self.is_restrained:
            return self.rules.stamp
        terms = [self.rules.stamp, self.sensitivity_in_force, self.is_instrumental]
        return f"{zlib.crc32(msgspec.json.encode([terms, sorted(self.rules.chosen_ids)])):08x}"

    @property
    def nothing_fits(self) -> str:
        """Say why a restrained place has no music, though some would suit it."""
        if not self.is_sensitive:
            return "This place plays instrumental music only, and none that suits it is known."
        is_worship = self.sensitivity_in_force == Sensitivity.WORSHIP
        kind = "quiet or sacred" if is_worship else "quiet"
        return (
            f"This is a place of {self.sensitivity_in_force}, and no {kind}"
            f"{' instrumental' * (self.is_instrumental or not is_worship)} track suits it."
        )

    def admits(self, track: Card, *, is_approved: bool = False) -> bool:
        """Judge a listed track by its own columns, which may have changed since it was listed.

        A curator who pinned it here by name, or approved it, outranks what only machines found.
        """
        if self.is_instrumental and not track.is_instrumental:
            return False
        if not self.is_sensitive or track.pk in self.rules.chosen_ids:
            return True
        is_popular = Manner.POPULAR in map(manner_of, track.genres.values())
        if is_approved:
            return not (is_popular and self.sensitivity == Sensitivity.WORSHIP)
        is_sung = track.voice_in_force == Voice.VOICE
        return not (is_popular or (is_sung and self.sensitivity_in_force != Sensitivity.WORSHIP))

    def refused_among(self, tracks: Collection[Card], *, keep_to_list: bool = False) -> set[int]:
        """Return the tracks that the policy keeps from this place, wherever they came from.

        With `keep_to_list`, as for the default method, any approved list is all that may play.
        """
        if self.hold:
            return {track.pk for track in tracks}
        if self.approved_ids is None and not self.is_restrained:
            return set()
        approved = self.approved_ids or ()
        refused = {t.pk for t in tracks if not self.admits(t, is_approved=t.pk in approved)}
        others = [track.pk for track in tracks if track.pk not in approved]
        if self.approved_ids is not None and (keep_to_list or self.needs_approval):
            return refused.union(others)
        if self.is_sensitive and others:
            from apps.recommendations.library import current_library  # Most answers need no numpy.

            known = current_library().tracks
            fits, row_of = known.fit_for(self), known.row_of
            refused.update(pk for pk in others if pk not in row_of or not fits[row_of[pk]])
        return refused

    def barred_among(self, tracks: Collection[Card]) -> set[int]:
        """Return the tracks that the policy refuses, and those that are banned."""
        return self.refused_among(tracks) | self.rules.banned_among(tracks)


def policies_for(place_ids: Sequence[int]) -> dict[int, Policy]:
    """Return the policy of each place. One that is gone is silent."""
    rules = dict(zip(place_ids, rules_for(place_ids), strict=True))
    policies = dict.fromkeys(place_ids, Policy(music_policy=MusicPolicy.SILENCE))
    columns = "pk", "listing__approved", "sensitivity", "suggested_sensitivity", "music_policy"
    for ids in batches(rules):
        places = Place.objects.filter(pk__in=ids).order_by().values_list(*columns)
        for pk, approved, sensitivity, suggested, music_policy in places:
            approved_ids = None if approved is None else frozenset(entry[0] for entry in approved)
            policies[pk] = Policy(sensitivity, suggested, music_policy, rules[pk], approved_ids)
    return policies


def policy_of(place: Place) -> Policy:
    return policies_for([place.pk])[place.pk]


def barred_at(
    policies: Mapping[int, Policy], tracks_at: Mapping[int, Collection[Card]]
) -> dict[int, set[int]]:
    """Return which of each place's tracks may not play there by the default method."""
    # Most places have only the bans for everywhere, and are judged together.
    under: dict[frozenset[Target], dict[int, Card]] = defaultdict(dict)
    for pk, tracks in tracks_at.items():
        if bans := policies[pk].rules.bans:
            under[bans] |= {track.pk: track for track in tracks}
    banned = {bans: Rules(bans=bans).banned_among(held.values()) for bans, held in under.items()}
    return {
        pk: policies[pk].refused_among(tracks, keep_to_list=True)
        | banned.get(policies[pk].rules.bans, set()).intersection(track.pk for track in tracks)
        for pk, tracks in tracks_at.items()
    }
