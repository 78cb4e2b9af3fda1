"""The consent form, and what every step's form shares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from apps.evaluation import listening_time
from apps.evaluation.enrolment import KEY_PATTERN
from apps.evaluation.models import Hearing, Step
from apps.recommendations.cards import Card, cards_of

MAX_COMMENT_CHARACTERS = 2000


class ConsentForm(forms.Form):
    key = forms.RegexField(KEY_PATTERN, error_messages={"invalid": "Please reload this page."})
    agreed = forms.BooleanField(error_messages={"required": "Tick the box to take part."})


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
                reverse("study-audio", args=[self.study.slug, self.step.pk, h.position]),
                self.cards[h.track_id].full_attribution,
                self.cards[h.track_id].gain_db or 0,
                h.required_s,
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
        claims_s = [self.cleaned_data.pop(_listened(h), None) or 0 for h in self.hearings]
        listening_time.believe(self.hearings, claims_s, timezone.now())
        if not all(map(listening_time.is_enough, self.hearings)):
            self.add_error(None, "Please listen a little longer before you answer.")
        return self.cleaned_data

    def answer(self) -> dict[str, Any]:
        return self.cleaned_data

    def contribute(self) -> None:
        """Pass the answer on to the catalogue, if it is of a kind that counts there."""

    def count_of_stimuli(self) -> str:
        """Return "3 of 10"."""
        done = self.participant.steps.filter(task=self.step.task, status=Step.Status.ANSWERED)
        return f"{done.count() + 1} of {self.stimuli_each()}"

    def stimuli_each(self) -> int:
        return min(self.study.stimuli_each, self.study.stimuli.count())


class TickingForm(StepForm):
    """Ticking nothing is an answer too, so it has a button of its own and is never an accident."""

    ticked = forms.TypedMultipleChoiceField(coerce=int, required=False)
    none = forms.BooleanField(required=False)

    def offer(self, values: range) -> None:
        self.fields["ticked"].choices = [(value, value) for value in values]  # type: ignore[attr-defined]

    @property
    def ticked_now(self) -> list[int]:
        values = self["ticked"].value() or []
        return [int(value) for value in values if str(value).isdecimal() and len(str(value)) < 9]

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        if not cleaned.get("ticked") and not cleaned.get("none"):
            self.add_error(None, "Tick at least one, or press the button for none.")
        return cleaned

    def answer(self) -> dict[str, Any]:
        ticked = [] if self.cleaned_data["none"] else self.cleaned_data["ticked"]
        return {"ticked": sorted(set(ticked))}


def comment_field() -> forms.CharField:
    return forms.CharField(
        label="Comment (optional). Please give no names.",
        required=False,
        max_length=MAX_COMMENT_CHARACTERS,
        widget=forms.Textarea({"rows": 3}),
    )


def _listened(hearing: Hearing) -> str:
    return f"listened_{hearing.position}"
