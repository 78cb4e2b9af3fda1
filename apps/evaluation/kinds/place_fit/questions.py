from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from random import Random
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Picture
from apps.catalog.queries import place_by_id, places_by_id, published_places
from apps.core import languages
from apps.evaluation.allocation import Deal, answered, least_dealt_first, unseen
from apps.evaluation.forms import StepForm, TickingForm
from apps.evaluation.models import Participant, Step, Stimulus, Study
from apps.evaluation.models.participants import GENRES
from apps.evaluation.stimuli import is_closed, playable_among
from apps.recommendations.cards import cards_of
from apps.recommendations.models import Method
from apps.recommendations.policy import Policy, policies_for, policy_of

INSTRUCTIONS = _(
    "You will see some places, hear a few tracks for each, and tick those that suit it."
)
PLACE = "place"


class GenresForm(StepForm):
    template = "steps/genres"
    can_be_skipped = False
    genres = forms.MultipleChoiceField(error_messages={"required": _("Choose at least one genre.")})

    def __init__(self, step: Step, data: Any = None) -> None:
        super().__init__(step, data)
        playable = playable_among(_pool(self.study))
        self.genre_names = [
            genre["name"]
            for genre in self.study.frozen["genres"]
            if not playable.isdisjoint(genre["track_ids"])
        ]
        self.fields["genres"].choices = [(n, n) for n in self.genre_names]  # type: ignore[attr-defined]

    def may_be_shown(self) -> bool:
        return bool(self.genre_names)

    def bar_to_correction(self) -> str | Promise:
        if answered(self.participant.steps.all(), PLACE):
            return _("You have already judged music that was chosen by this answer.")
        return ""

    def outdates(self, waiting: Step) -> bool:
        return self.changes_answer


class PlaceForm(TickingForm):
    template = "steps/place"

    def __init__(self, step: Step, data: Any = None) -> None:
        super().__init__(step, data)
        self.offer(range(1, len(self.hearings) + 1))

    def may_be_shown(self) -> bool:
        place = place_by_id(published_places(), self.step.content["place_id"])
        if place is None or not super().may_be_shown():
            return False
        policy = policy_of(place)
        return not (is_closed(policy) or policy.barred_among(self.cards.values()))

    def context(self, request: HttpRequest) -> dict[str, Any]:
        content = self.step.content
        return {
            "heading": str(self.step.stimulus),
            "whereabouts": content["whereabouts"],
            "description": content["description"],
            **content.get("translations", {}).get(languages.active(), {}),
            "pictures": Picture.objects.filter(pk__in=content["picture_ids"]),
        }


FORMS = {GENRES: GenresForm, PLACE: PlaceForm}


def playable(study: Study) -> list[Stimulus]:
    """A place goes whole when a method has no track left for it.

    Were it shown without that method, the methods would be judged on different places.
    """
    return list(_offers(study))


def _offers(study: Study) -> dict[Stimulus, dict[str, set[int]]]:
    """Return, for each place that may be shown, what is left of each method's frozen offer."""
    stimuli = list(study.stimuli.all())
    policies = _policies([stimulus.content["place_id"] for stimulus in stimuli])
    frozen = {pk for s in stimuli for ids in s.content["offers"].values() for pk in ids}
    tracks, offers = playable_among(frozen), {}
    for stimulus in stimuli:
        policy = policies.get(stimulus.content["place_id"])
        if policy and not is_closed(policy):
            theirs = stimulus.content["offers"]
            left = _permitted(policy, tracks.intersection(chain(*theirs.values())))
            offers[stimulus] = {method: left.intersection(ids) for method, ids in theirs.items()}
    return {stimulus: offer for stimulus, offer in offers.items() if all(offer.values())}


def _policies(place_ids: Sequence[int]) -> dict[int, Policy]:
    """Return the policies of those that are published. A merged place has its survivor's."""
    places = places_by_id(published_places().only("pk"), place_ids)
    policies = policies_for([place.pk for place in places.values()])
    return {place_id: policies[place.pk] for place_id, place in places.items()}


def _permitted(policy: Policy, track_ids: Collection[int]) -> set[int]:
    if not (policy.is_restrained or policy.rules.bans):
        return set(track_ids)
    return set(track_ids) - policy.barred_among(cards_of(track_ids).values())


def next_deal(participant: Participant, steps: Sequence[Step], random: Random) -> Deal | None:
    study = participant.study
    if Method.GENRE in study.methods and not steps:
        return Deal(GENRES)
    if len(answered(steps, PLACE)) >= study.stimuli_each:
        return None
    favourites = [name for step in answered(steps, GENRES) for name in step.answer["genres"]]
    chances = _pool(study, favourites)
    cleared = playable_among(chances)
    left = _offers(study)
    for stimulus in least_dealt_first(unseen(left, steps), participant, PLACE, random):
        offers, place_id = left[stimulus], stimulus.content["place_id"]
        if Method.GENRE in study.methods:
            pool = cleared.difference(stimulus.content["banned"])
            policy = _policies([place_id]).get(place_id)
            offers[Method.GENRE.value] = _permitted(policy, pool) if policy else set()
        if all(offers.values()):
            return Deal(PLACE, stimulus, _one_of_each(offers, chances, random))
    return None


def _pool(study: Study, genres: Sequence[str] | None = None) -> dict[int, float]:
    """Return the genres' tracks, weighted so that a draw is as from all the tracks they have."""
    return {
        track_id: genre["size"] / len(genre["track_ids"])
        for genre in study.frozen["genres"]
        if genres is None or genre["name"] in genres
        for track_id in genre["track_ids"]
    }


def _one_of_each(
    offers: dict[str, set[int]], chances: dict[int, float], random: Random
) -> dict[int, list[str]]:
    """Return the tracks in a random order, each once, with the methods that chose it."""
    methods_of = defaultdict(list)
    for method, offer in sorted(offers.items()):
        track_ids = sorted(offer)
        weights = [chances[pk] for pk in track_ids] if method == Method.GENRE else None
        methods_of[random.choices(track_ids, weights)[0]].append(method)
    return dict(random.sample(list(methods_of.items()), len(methods_of)))
