"""Taking a participant from step to step. Each move is made under the study's lock."""

import re
from random import SystemRandom
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.evaluation import kinds, listening_time
from apps.evaluation.allocation import Deal
from apps.evaluation.enrolment import lock
from apps.evaluation.forms import StepForm
from apps.evaluation.models import Hearing, Participant, Step
from apps.evaluation.models.participants import new_completion_code
from apps.evaluation.stimuli import label_of
from apps.recommendations.cards import cards_of

random = SystemRandom()


def open_form(participant: Participant) -> StepForm | None:
    return _form(participant, status=Step.Status.OPEN)


def form_of(participant: Participant, step_id: int | None, data: Any = None) -> StepForm | None:
    """Return the form of one of their steps, open or ended."""
    return _form(participant, data, pk=step_id) if step_id else None


def current_form(participant: Participant) -> StepForm | None:
    """Return the form of the step that they are on, dealing one if need be. None is the end."""
    if (form := open_form(participant)) and form.may_be_shown():
        return form
    with transaction.atomic():
        if (locked := lock(participant)) is None or locked.finished_at:
            return None
        while (form := open_form(locked) or _deal(locked)) and not form.may_be_shown():
            _end(form.step, Step.Status.WITHDRAWN)
        if form is None:
            locked.finished_at, locked.completion_code = timezone.now(), new_completion_code()
            locked.save(update_fields=["finished_at", "completion_code"])
        return form


@transaction.atomic
def submit(participant: Participant, data: Any) -> StepForm | None:
    """Save or correct the answer to the step that the page showed, or return the refused form."""
    locked, step_id = lock(participant), data.get("step", "")
    if locked is None or not re.fullmatch("[0-9]{1,18}", step_id):
        return None
    if (form := form_of(locked, int(step_id), data)) is None:
        return None
    is_open = form.step.ended_at is None
    if form.why_final:
        return form if form.changes_answer else None
    if not form.may_be_shown():
        _end(form.step, Step.Status.WITHDRAWN)
    elif "skip" in data and form.can_be_skipped:
        if is_open:  # Skip on a page left open takes back no answer.
            _end(form.step, Step.Status.SKIPPED)
    elif form.is_valid():
        form.step.answer = form.answer()
        _end(form.step, Step.Status.ANSWERED)
        Hearing.objects.bulk_update(form.hearings, ["listened_s"])
        if not participant.is_preview:
            form.contribute()
        if not is_open and (waiting := open_form(locked)) and form.outdates(waiting.step):
            waiting.step.delete()
    else:
        return form
    return None


def follows_withdrawal(step: Step) -> bool:
    before = step.participant.steps.filter(number=step.number - 1)
    return before.filter(status=Step.Status.WITHDRAWN).exists()


def _form(participant: Participant, data: Any = None, **lookup: Any) -> StepForm | None:
    step = participant.steps.filter(**lookup).select_related("stimulus").first()
    return kinds.questions_of(participant.study).FORMS[step.task](step, data) if step else None


def _deal(participant: Participant) -> StepForm | None:
    steps = list(participant.steps.select_related("stimulus").defer("stimulus__content"))
    deal = kinds.questions_of(participant.study).next_deal(participant, steps, random)
    if deal is None:
        return None
    step = participant.steps.create(
        number=len(steps) + 1, task=deal.task, stimulus=deal.stimulus, dealt=dict(deal.chance)
    )
    Hearing.objects.bulk_create(_hearings(step, deal))
    return open_form(participant)


def _hearings(step: Step, deal: Deal) -> list[Hearing]:
    cards, hearings = cards_of(deal.tracks), []
    for position, (track_id, methods) in enumerate(deal.tracks.items(), start=1):
        hearing = Hearing(step=step, position=position, track_id=track_id, methods=list(methods))
        card = cards.get(track_id)  # If it went this moment, the step is withdrawn at once.
        hearing.label, hearing.duration_s = (label_of(card), card.duration_s) if card else ("", 0)
        if deal.optional_from is None or position < deal.optional_from:
            wanted_s = step.participant.study.listening_s
            hearing.required_s = listening_time.required_s(wanted_s, hearing.duration_s)
        hearings.append(hearing)
    return hearings


def _end(step: Step, status: Step.Status) -> None:
    step.status, step.ended_at = status, step.ended_at or timezone.now()
    step.save(update_fields=["status", "ended_at", "answer"])
