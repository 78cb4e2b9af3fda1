"""What a step is dealt, and spreading the stimuli evenly over participants."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from random import Random
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from apps.evaluation.models import Participant, Step, Stimulus

ABANDONED_AFTER = timedelta(minutes=30)


@dataclass(frozen=True)
class Deal:
    task: str
    stimulus: Stimulus | None = None
    tracks: Mapping[int, Sequence[str]] = field(default_factory=dict)  # In order, with methods.
    optional_from: int | None = None  # From this position on, listening is never required.
    chance: Mapping[str, Any] = field(default_factory=dict)


def answered(steps: Iterable[Step], task: str) -> list[Step]:
    return [step for step in steps if step.task == task and step.is_answered]


def unseen(stimuli: Iterable[Stimulus], steps: Iterable[Step]) -> list[Stimulus]:
    seen = {step.stimulus_id for step in steps}
    return [stimulus for stimulus in stimuli if stimulus.pk not in seen]


def least_dealt_first(
    stimuli: Sequence[Stimulus], participant: Participant, task: str, random: Random
) -> list[Stimulus]:
    """Order by answers given and answers expected, so that people who come together spread out."""
    expected = Q(status=Step.Status.OPEN, dealt_at__gt=timezone.now() - ABANDONED_AFTER)
    steps = Step.objects.filter(
        Q(status=Step.Status.ANSWERED) | expected,
        participant__study=participant.study_id,
        participant__is_preview=False,
        task=task,
    )
    counts = dict(steps.order_by().values_list("stimulus").annotate(Count("pk")))
    return sorted(stimuli, key=lambda stimulus: (counts.get(stimulus.pk, 0), random.random()))
