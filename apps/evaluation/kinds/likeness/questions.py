"""As in the paper, a participant rates all their pairs before seeing any figure of the system's."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from django import forms
from django.db import models
from django.http import HttpRequest
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from apps.evaluation.allocation import Deal, answered, least_dealt_first, unseen
from apps.evaluation.forms import StepForm, TickingForm, comment_field
from apps.evaluation.kinds.likeness.sets import TOP_TEN
from apps.evaluation.models import Participant, Step, Stimulus
from apps.evaluation.stimuli import complete_stimuli

INSTRUCTIONS = _(
    "You will hear some pairs of songs and say how alike they are. Then you will judge a "
    "computer’s figures for the same pairs, and one of its lists of similar songs."
)
RATING, VERDICT = "rating", "verdict"
ASPECTS = {"genre": _("In genre"), "instrument": _("In instruments"), "overall": _("Overall")}


class Verdict(models.TextChoices):
    SATISFIED = "satisfied", _("Satisfied")
    STILL_SATISFIED = "still satisfied", _("Still satisfied")
    DISSATISFIED = "dissatisfied", _("Dissatisfied")


def scale(aspect: str) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=ASPECTS[aspect],
        choices=[(percent, percent) for percent in range(0, 101, 10)],
        coerce=int,
        widget=forms.RadioSelect,
        error_messages={"required": _("Please give all three ratings.")},
    )


class RatingForm(StepForm):
    template = "steps/rating"
    genre = scale("genre")
    instrument = scale("instrument")
    overall = scale("overall")

    def stimuli_each(self) -> int:
        return min(self.study.stimuli_each, self.study.stimuli.exclude(group=TOP_TEN).count())

    def bar_to_correction(self) -> str | Promise:
        if self.participant.steps.exclude(task=RATING).exists():
            return _("Ratings cannot be changed once you have seen the computer’s results.")
        return super().bar_to_correction()


class VerdictForm(StepForm):
    template = "steps/verdict"
    can_be_skipped = False
    verdict = forms.ChoiceField(
        label=_("Are you satisfied with the computer’s figures?"),
        choices=Verdict.choices,
        widget=forms.RadioSelect,
        error_messages={"required": _("Please say whether you are satisfied.")},
    )
    comment = comment_field()

    def stimuli_each(self) -> int:
        return self.participant.steps.filter(task=RATING, status=Step.Status.ANSWERED).count()

    def context(self, request: HttpRequest) -> dict[str, Any]:
        rating = self.participant.steps.get(task=RATING, stimulus=self.step.stimulus)
        system = system_figures(self.step.content)
        figures = [(label, rating.answer[name], system[name]) for name, label in ASPECTS.items()]
        return {"figures": figures}


class TopTenForm(TickingForm):
    template = "steps/top_ten"

    def __init__(self, step: Step, data: Any = None) -> None:
        super().__init__(step, data)
        self.offer(range(2, len(self.hearings) + 1))  # The first is the song itself.

    def stimuli_each(self) -> int:
        return 1


FORMS = {RATING: RatingForm, VERDICT: VerdictForm, TOP_TEN: TopTenForm}
playable = complete_stimuli


def system_figures(content: dict[str, Any]) -> dict[str, float | None]:
    """Return the figure that each rating is compared with, where the system has one."""
    figures = content["categories"] | {"overall": content["total"]}
    return {aspect: figures.get(aspect) for aspect in ASPECTS}


def next_deal(participant: Participant, steps: Sequence[Step], random: Random) -> Deal | None:
    stimuli = playable(participant.study)
    left, ratings = unseen(stimuli, steps), answered(steps, RATING)
    pairs = [stimulus for stimulus in left if stimulus.group != TOP_TEN]
    is_rating = all(step.task == RATING for step in steps)
    if is_rating and pairs and len(ratings) < participant.study.stimuli_each:
        pair = least_dealt_first(_of_next_set(pairs, ratings, random), participant, RATING, random)[
            0
        ]
        return Deal(RATING, pair, dict.fromkeys(random.sample(pair.track_ids, 2), ()))

    judged = {step.stimulus_id for step in steps if step.task == VERDICT}
    for rating in ratings:
        if rating.stimulus_id not in judged and rating.stimulus in stimuli:
            tracks = dict.fromkeys(rating.hearings.values_list("track_id", flat=True), ())
            return Deal(VERDICT, rating.stimulus, tracks, optional_from=1)

    lists = [stimulus for stimulus in left if stimulus.group == TOP_TEN]
    if not lists or answered(steps, TOP_TEN):
        return None
    chosen = least_dealt_first(lists, participant, TOP_TEN, random)[0]
    return Deal(TOP_TEN, chosen, dict.fromkeys(chosen.track_ids, ()), optional_from=2)


def _of_next_set(pairs: list[Stimulus], ratings: list[Step], random: Random) -> list[Stimulus]:
    """One pair from each set, with the sets in a random order, before a second from any."""
    rated = Counter(step.stimulus.group for step in ratings if step.stimulus)
    groups = sorted({pair.group for pair in pairs})
    group = min(groups, key=lambda group: (rated[group], random.random()))
    return [pair for pair in pairs if pair.group == group]
