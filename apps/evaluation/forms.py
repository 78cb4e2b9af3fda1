"""The consent form, and what every step's form shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from apps.evaluation import listening_time
from apps.evaluation.enrolment import KEY_PATTERN
from apps.evaluation.models import Hearing, Step
from apps.recommendations.cards import Card, cards_of

MAX_COMMENT_CHARACTERS = 2000
RELOAD = _("Please reload this page.")


class ConsentForm(forms.Form):
    key = forms.RegexField(KEY_PATTERN, error_messages={"invalid": RELOAD, "required": RELOAD})
    agreed = forms.BooleanField(error_messages={"required": _("Tick the box to take part.")})


@dataclass(frozen=True)
class Audio:
    """All that a page may know of a track."""

    position: int
    url: str
    attribution: str
    gain_db: float
    required_s: float
    listened: forms.BoundField


class StepForm(forms.Form):
    template: str
    can_be_skipped = True

    def __init__(self, step: Step, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.step, self.participant, self.study = step, step.participant, step.participant.study
        self.hearings = list(step.hearings.all())
        for hearing in self.hearings:
            self.fields[_listened(hearing)] = forms.FloatField(
                required=False, min_value=0, widget=forms.HiddenInput
            )
        if step.is_answered:
            self.initial = {**self.initial, **self.saved_values()}

    def saved_values(self) -> dict[str, Any]:
        """Return the stored answer as the fields' values: the inverse of `answer`."""
        return self.step.answer

    @cached_property
    def why_final(self) -> str:
        """Say why a step that has ended can no longer be answered, unless it can."""
        if self.step.ended_at is None:
            return ""
        if self.step.status == Step.Status.WITHDRAWN or not self.may_be_shown():
            return str(_("Something on this page is no longer available."))
        return str(self.bar_to_correction())

    def bar_to_correction(self) -> str | Promise:
        if self.step.is_answered or self._answered().count() < self.stimuli_each():
            return ""
        return _("You skipped this one, and have answered another in its place.")

    @property
    def changes_answer(self) -> bool:
        return bool(set(self.changed_data).difference(map(_listened, self.hearings)))

    def outdates(self, waiting: Step) -> bool:
        """Does this correction mean that the step which is open must be dealt again?"""
        return waiting.task == self.step.task and self._answered().count() >= self.stimuli_each()

    @cached_property
    def cards(self) -> dict[int, Card]:
        return cards_of([hearing.track_id for hearing in self.hearings])

    def may_be_shown(self) -> bool:
        cards = [self.cards.get(hearing.track_id) for hearing in self.hearings]
        return all(card and card.is_cleared for card in cards)

    @cached_property
    def audios(self) -> list[Audio]:
        return [
            Audio(
                h.position,
                self.study.url_of(
                    "study-audio", self.step.pk, h.position, is_preview=self.participant.is_preview
                ),
                self.cards[h.track_id].full_attribution,
                self.cards[h.track_id].gain_db or 0,
                0 if self.step.is_answered else h.required_s,
                self[_listened(h)],
            )
            for h in self.hearings
        ]

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(str(e) for errors in self.errors.values() for e in errors))

    def context(self, request: HttpRequest) -> dict[str, Any]:
        """Return what else the template needs."""
        return {}

    def clean(self) -> dict[str, Any]:
        claims_s = [
            max(self.cleaned_data.pop(_listened(h), None) or 0, h.listened_s) for h in self.hearings
        ]
        listening_time.believe(self.hearings, claims_s, timezone.now())
        if not (self.step.is_answered or all(map(listening_time.is_enough, self.hearings))):
            self.add_error(None, _("Please listen a little longer before you answer."))
        return self.cleaned_data

    def answer(self) -> dict[str, Any]:
        return self.cleaned_data

    def contribute(self) -> None:
        """Pass the answer on to the catalogue, if it is of a kind that counts there."""

    def position(self) -> int:
        """Return which of their `stimuli_each` this is, from 1."""
        return self._answered().filter(number__lt=self.step.number).count() + 1

    def stimuli_each(self) -> int:
        return min(self.study.stimuli_each, self.study.stimuli.count())

    def _answered(self) -> QuerySet[Step]:
        return self.participant.steps.filter(task=self.step.task, status=Step.Status.ANSWERED)


class TickingForm(StepForm):
    """Ticking nothing is an answer too, so it has a button of its own and is never an accident."""

    ticked = forms.TypedMultipleChoiceField(coerce=int, required=False)
    none = forms.BooleanField(required=False)
    prompted: Sequence[int] = ()  # What came ticked, and so is not the participant's own tick.

    def offer(self, values: range) -> None:
        self.fields["ticked"].choices = [(value, value) for value in values]  # type: ignore[attr-defined]

    @property
    def ticked_now(self) -> list[int]:
        values = self["ticked"].value() or []
        return [int(value) for value in values if str(value).isdecimal() and len(str(value)) < 9]

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        ticked, is_none = cleaned.get("ticked", []), cleaned.get("none")
        if not ticked and not is_none:
            self.add_error(None, _("Tick at least one, or press the button for none."))
        elif is_none and set(ticked).difference(self.prompted):
            self.add_error(
                None, _("Press Continue to keep your ticks. To say none, untick them first.")
            )
        return cleaned

    def answer(self) -> dict[str, Any]:
        ticked = [] if self.cleaned_data["none"] else self.cleaned_data["ticked"]
        return {"ticked": sorted(set(ticked))}


def comment_field() -> forms.CharField:
    return forms.CharField(
        label=_("Comment (optional). Please give no names."),
        required=False,
        max_length=MAX_COMMENT_CHARACTERS,
        widget=forms.Textarea({"rows": 3}),
    )


def _listened(hearing: Hearing) -> str:
    return f"listened_{hearing.position}"
