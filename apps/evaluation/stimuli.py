"""What the kinds of study share in drawing their stimuli, and in checking them later."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from django.db.models import QuerySet

from apps.catalog.models import Track, TrackQuerySet
from apps.catalog.playback import Playable
from apps.core.batches import batches
from apps.core.exceptions import ExpectedError
from apps.evaluation.models import Stimulus, Study
from apps.recommendations.policy import Policy

NOTHING_CLEARED = "No music is cleared for playing: import some tracks and clear their rights."


@dataclass
class Drawn:
    stimuli: list[Stimulus] = field(default_factory=list)
    shared: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def playable_tracks() -> TrackQuerySet:
    return Track.objects.cleared().music()


def require_music() -> None:
    if not playable_tracks().exists():
        raise ExpectedError(NOTHING_CLEARED)


def playable_among(track_ids: Iterable[int]) -> set[int]:
    tracks = playable_tracks().order_by().values_list("pk", flat=True)
    return {pk for ids in batches(set(track_ids), 900) for pk in tracks.filter(pk__in=ids)}


def is_closed(policy: Policy) -> bool:
    """Methods cannot be compared where nothing plays, or only what a curator chose."""
    return bool(policy.hold) or policy.needs_approval


def complete_stimuli(study: Study) -> list[Stimulus]:
    """Return the stimuli that have lost none of their tracks."""
    stimuli = list(study.stimuli.defer("content"))
    playable = playable_among(pk for stimulus in stimuli for pk in stimulus.track_ids)
    return [stimulus for stimulus in stimuli if playable.issuperset(stimulus.track_ids)]


def shuffled_ids(items: QuerySet[Any], random: Random, first: Collection[int] = ()) -> list[int]:
    """Return the items' ids in a random order, but for those that are to come `first`."""
    ids = list(items.order_by("pk").values_list("pk", flat=True))
    random.shuffle(ids)
    return sorted(ids, key=lambda pk: pk not in first)


def label_of(track: Playable) -> str:
    return " — ".join(filter(None, [track.title, ", ".join(track.musician_names)]))
