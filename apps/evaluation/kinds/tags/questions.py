"""A tag is known here by its position in the study's frozen vocabulary."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Track
from apps.evaluation.allocation import Deal, answered, least_dealt_first, unseen
from apps.evaluation.forms import TickingForm
from apps.evaluation.models import Participant, Step
from apps.evaluation.stimuli import complete_stimuli
from apps.tagging.models import Judgement, Tag

INSTRUCTIONS = _("You will hear some tracks, and tick the words that fit each.")
TAGS = "tags"
PROMPTS_OF_EACH_KIND = 3


class TagsForm(TickingForm):
    template = "steps/tags"

    def __init__(self, step: Step, data: Any = None) -> None:
        super().__init__(step, data)
        self.vocabulary = self.study.frozen["tags"]
        self.offer(range(len(self.vocabulary)))
        self.prompted = sorted(n for tags in prompts_of(step).values() for n in tags)
        self.initial.setdefault("ticked", self.prompted)

    def context(self, request: HttpRequest) -> dict[str, Any]:
        return {"tags": [tag | {"number": n} for n, tag in enumerate(self.vocabulary)]}

    def contribute(self) -> None:
        live_ids = self._live_ids()

        def tag_ids(numbers: Iterable[int]) -> list[int]:
            return sorted({live_ids[number] for number in numbers if number in live_ids})

        for track in Track.objects.filter(pk=self.hearings[0].track_id):
            Judgement.objects.update_or_create(
                track=track,
                source=Judgement.Source.STUDY,
                tagger=self.participant.tagger,
                defaults={
                    "address_hash": self.participant.address_hash,
                    "offered": tag_ids(live_ids),
                    "chosen": tag_ids(self.step.answer["ticked"]),
                    "prompted": tag_ids(self.prompted),
                },
            )

    def _live_ids(self) -> dict[int, int]:
        """Follow the tags that were merged since the study opened, and drop the deleted."""
        by_name = dict(Tag.objects.spellings())
        ids = set(by_name.values())
        return {
            number: tag["id"] if tag["id"] in ids else by_name[tag["name"]]
            for number, tag in enumerate(self.vocabulary)
            if tag["id"] in ids or tag["name"] in by_name
        }


FORMS = {TAGS: TagsForm}
playable = complete_stimuli


def next_deal(participant: Participant, steps: Sequence[Step], random: Random) -> Deal | None:
    study = participant.study
    left = unseen(playable(study), steps)
    if not left or len(answered(steps, TAGS)) >= study.stimuli_each:
        return None
    stimulus = least_dealt_first(left, participant, TAGS, random)[0]
    others = [n for n in range(len(study.frozen["tags"])) if n not in stimulus.content["predicted"]]
    chance = {"random": random.sample(others, PROMPTS_OF_EACH_KIND)}
    return Deal(TAGS, stimulus, {stimulus.track_ids[0]: []}, chance=chance)


def prompts_of(step: Step) -> dict[str, list[int]]:
    """Return the tags that came ticked, by why they did."""
    return {"predicted": step.content["predicted"], "random": step.dealt["random"]}
