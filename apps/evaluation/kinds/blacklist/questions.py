from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property
from math import ceil
from random import Random
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from apps.evaluation.allocation import Deal, answered
from apps.evaluation.forms import StepForm, comment_field
from apps.evaluation.models import Participant, Step
from apps.evaluation.stimuli import complete_stimuli
from apps.game import players
from apps.game.engine.flow import LONGEST_WAIT_S
from apps.game.glossary import load_glossary
from apps.game.models import Guess, Lobby, Player, Round, Variant
from apps.game.views import game_context

INSTRUCTIONS = _(
    "You will play two versions of a game in which you and another participant describe music, "
    "and then answer a few questions."
)
PLAY, QUESTIONNAIRE = "play", "questionnaire"
PATIENCE = timedelta(seconds=LONGEST_WAIT_S)
ORDINALS = ["first", "second"]
QUESTIONS = {
    "motivation": _("Motivation: how well did it keep you going?"),
    "usability": _("Usability: how well did it work for you?"),
    "fun": _("Fun: how good was it to play?"),
}


class PlayForm(StepForm):
    """The game's own page, and a button that works once enough has been played."""

    def __init__(self, step: Step, data: Any = None) -> None:
        super().__init__(step, data)
        # A preview has no game: its words would count, and it would take someone's partner.
        self.template = "steps/play_preview" if self.participant.is_preview else "steps/play"
        self.open_for = timezone.now() - step.dealt_at
        self.can_be_skipped = self.open_for >= PATIENCE and not self.played_s

    @cached_property
    def lobby(self) -> Lobby:
        return self.study.lobbies.get(variant=self.step.dealt["variant"])

    @cached_property
    def played_s(self) -> float:
        return self._rounds().aggregate(total=Sum("duration_s", default=0))["total"]

    def completion(self) -> dict[str, Any]:
        minutes = ceil(self.study.play_minutes - self.played_s / 60)
        # The last one in a lobby has nobody left to play with.
        is_overdue = self.open_for >= timedelta(minutes=self.study.play_minutes) + PATIENCE
        if is_done := self.played_s > 0 and (minutes <= 0 or is_overdue):
            left = gettext("You have played enough of this one.")
        elif minutes > 0:
            left = ngettext(
                "Play for %(count)s more minute. Waiting does not count.",
                "Play for %(count)s more minutes. Waiting does not count.",
                minutes,
            ) % {"count": minutes}
        else:
            left = gettext("Play one round.")
        return {"left": left, "is_done": is_done, "can_be_skipped": self.can_be_skipped}

    def bar_to_correction(self) -> str | Promise:
        return _("This game is over.")

    def invite(self, request: HttpRequest) -> None:
        if self.participant.player_id:
            players.invite(request.session, self.lobby, self.participant.player_id)

    def context(self, request: HttpRequest) -> dict[str, Any]:
        context = {"ordinal": ORDINALS[self.step.number - 1]}
        if self.participant.is_preview:
            return context
        self.invite(request)
        return context | game_context(request, self.lobby) | {"completion": self.completion()}

    def clean(self) -> dict[str, Any]:
        if not self.participant.is_preview and not self.completion()["is_done"]:
            self.add_error(None, _("Please play a little longer."))
        return {}

    def answer(self) -> dict[str, Any]:
        """Copy what was typed: the game's own record of a round goes when its track is deleted."""
        rounds, glossary = self._rounds(), load_glossary()
        guesses = Guess.objects.filter(round__in=rounds, player=self.participant.player_id or 0)
        typed = guesses.order_by("pk").values_list("round__track", "category", "text", "points")
        together = Player.objects.filter(games__in=rounds.values("game"))
        return {
            "played_s": self.played_s,
            "rounds": rounds.count(),
            "team": sorted(set(together.values_list("pk", flat=True))),
            "words": [
                {"track": track, "category": category, "text": text, "points": points}
                | {"key": reading.key}
                for track, category, text, points in typed
                if (reading := glossary.read(text))
            ],
        }

    def _rounds(self) -> QuerySet[Round]:
        player_id, variant = self.participant.player_id or 0, self.step.dealt["variant"]
        return Round.objects.filter(game__players=player_id, game__variant=variant)


class QuestionnaireForm(StepForm):
    template = "steps/questionnaire"
    can_be_skipped = False
    preferred = forms.ChoiceField(
        label=_("Which game did you prefer?"),
        choices=[("first", _("The first")), ("second", _("The second")), ("neither", _("Neither"))],
        widget=forms.RadioSelect,
    )
    influenced = forms.ChoiceField(
        label=_("One game had a blacklist. Did it change how you played?"),
        choices=[("yes", _("Yes")), ("no", _("No"))],
        widget=forms.RadioSelect,
    )
    comment = comment_field()

    def __init__(self, step: Step, data: Any = None) -> None:
        super().__init__(step, data)
        grades = [(grade, grade) for grade in range(1, 6)]
        for ordinal in ORDINALS:
            for name, label in QUESTIONS.items():
                self.fields[f"{ordinal}_{name}"] = forms.TypedChoiceField(
                    label=label, choices=grades, coerce=int, widget=forms.RadioSelect
                )
        for field in self.fields.values():
            field.error_messages["required"] = _("Please answer every question.")

    def context(self, request: HttpRequest) -> dict[str, Any]:
        return {"games": [(o, [self[f"{o}_{name}"] for name in QUESTIONS]) for o in ORDINALS]}

    def answer(self) -> dict[str, Any]:
        """Store it by variant, where the participant knew the games only by their order."""
        said, variant_of = self.cleaned_data, self._variants()
        grades = {
            v: {name: said[f"{o}_{name}"] for name in QUESTIONS} for o, v in variant_of.items()
        }
        return {
            "grades": grades,
            "preferred": variant_of.get(said["preferred"], "neither"),
            "influenced": said["influenced"] == "yes",
            "comment": said["comment"],
        }

    def saved_values(self) -> dict[str, Any]:
        saved = self.step.answer
        ordinal_of = {variant: ordinal for ordinal, variant in self._variants().items()}
        return {
            **{
                f"{ordinal}_{name}": grade
                for variant, ordinal in ordinal_of.items()
                for name, grade in saved["grades"][variant].items()
            },
            "preferred": ordinal_of.get(saved["preferred"], "neither"),
            "influenced": "yes" if saved["influenced"] else "no",
            "comment": saved["comment"],
        }

    def _variants(self) -> dict[str, str]:
        order = [step.dealt["variant"] for step in self.participant.steps.filter(task=PLAY)]
        return dict(zip(ORDINALS, order, strict=True))


FORMS = {PLAY: PlayForm, QUESTIONNAIRE: QuestionnaireForm}
playable = complete_stimuli


def next_deal(participant: Participant, steps: Sequence[Step], random: Random) -> Deal | None:
    if not steps:
        if not participant.is_preview:
            participant.player = Player.objects.create(address_hash=participant.address_hash)
            participant.save(update_fields=["player"])
        return Deal(PLAY, chance={"variant": _first_variant(participant, random)})
    if len(steps) == 1:
        (other,) = set(Variant.values) - {steps[0].dealt["variant"]}
        return Deal(PLAY, chance={"variant": other})
    # Only someone who has played both games can compare them.
    return Deal(QUESTIONNAIRE) if len(answered(steps, PLAY)) == len(steps) == 2 else None


def _first_variant(participant: Participant, random: Random) -> str:
    """Give each order to two people at a time. In turns, two who came together would never meet.

    So someone joins a newcomer who is still alone, and otherwise takes the rarer order.
    """
    firsts = Step.objects.filter(
        participant__study=participant.study_id, participant__is_preview=False, number=1
    )
    has_played = Exists(Round.objects.filter(game__players=OuterRef("participant__player")))
    new = firsts.filter(
        ~has_played, status=Step.Status.OPEN, dealt_at__gt=timezone.now() - PATIENCE
    )
    waiting, given = (
        Counter(dealt["variant"] for dealt in steps.values_list("dealt", flat=True))
        for steps in (new, firsts.exclude(status=Step.Status.SKIPPED))
    )
    return min(Variant.values, key=lambda v: (not waiting[v] % 2, given[v], random.random()))
