"""Reading what counts of a study: no previews, and only the steps that were answered."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from django.db.models import QuerySet

from apps.evaluation.models import Participant, Step, Study

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def participants(study: Study) -> QuerySet[Participant]:
    return study.participants.filter(is_preview=False)


def steps_of(study: Study) -> QuerySet[Step]:
    return Step.objects.filter(participant__study=study, participant__is_preview=False)


def answers_to(study: Study, task: str) -> list[Step]:
    """Return the steps with their participants, stimuli and hearings. Stimuli are shared."""
    steps = steps_of(study).filter(task=task, status=Step.Status.ANSWERED)
    fetched = steps.select_related("participant").prefetch_related("stimulus", "hearings")
    return list(fetched.iterator(900))


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def by_person(
    steps: Iterable[Step],
    values: Callable[[Step], Iterable[float]],
    circle_of: Mapping[int, int] | None = None,
) -> tuple[list[float], list[int]]:
    """Return the sum and the number of each participant's values, for those who have any.

    Those whom `circle_of` gives one number, by their ids, count as one person.
    """
    people = grouped(
        steps, lambda step: circle_of[step.participant_id] if circle_of else step.participant_id
    ).values()
    lists = [[value for step in theirs for value in values(step)] for theirs in people]
    return [sum(found) for found in lists if found], [len(found) for found in lists if found]
