from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any

from django import forms
from django.http import HttpRequest

from apps.catalog.finding import place_by_id, places_by_id, published_places
from apps.catalog.models import Picture
from apps.evaluation.dealing import Deal, answered, least_dealt_first, unseen
from apps.evaluation.forms import StepForm, TickingForm
from apps.evaluation.models import Participant, Step, Stimulus, Study
from apps.evaluation.stimuli import playable_among
from apps.recommendations.models import Method

INSTRUCTIONS = "You will see some places, hear a few tracks for each, and tick those that suit it."
GENRES, PLACE = "genres", "place"


class GenresForm(StepForm):
    template = "steps/genres"
    can_be_skipped = False
    genres = forms.MultipleChoiceField(error_messages={"required": "Choose at least one genre."})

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


class PlaceForm(TickingForm):
    template = "steps/place"

    def __init__(self, step: Step, data: Any = None) -> None:
        super().__init__(step, data)
        self.offer(range(1, len(self.hearings) + 1))

    def may_be_shown(self) -> bool:
        place = place_by_id(published_places(), self.step.content["place_id"])
        return super().may_be_shown() and place is not None

    def context(self, request: HttpRequest) -> dict[str, Any]:
        content = self.step.content
        return {
            "whereabouts": content["whereabouts"],
            "description": content["description"],
            "pictures": Picture.objects.filter(pk__in=content["picture_ids"]),
        }


FORMS = {GENRES: GenresForm, PLACE: PlaceForm}


def playable(study: Study) -> list[Stimulus]:
    """A place goes whole when a method has no track left for it.

    Were it shown without that method, the methods would be judged on different places.
    """
    stimuli = list(study.stimuli.all())
    published = places_by_id(
        published_places().only("pk"), [s.content["place_id"] for s in stimuli]
    )
    offers = {stimulus.pk: stimulus.content["offers"].values() for stimulus in stimuli}
    tracks = playable_among(pk for offer in offers.values() for ids in offer for pk in ids)
    return [
        stimulus
        for stimulus in stimuli
        if stimulus.content["place_id"] in published
        and not any(map(tracks.isdisjoint, offers[stimulus.pk]))
    ]


def next_deal(participant: Participant, steps: Sequence[Step], random: Random) -> Deal | None:
    study = participant.study
    if Method.GENRE in study.methods and not steps:
        return Deal(GENRES)
    if len(answered(steps, PLACE)) >= study.stimuli_each:
        return None
    favourites = [name for step in answered(steps, GENRES) for name in step.answer["genres"]]
    chances = _pool(study, favourites)
    cleared = playable_among(chances)
    for stimulus in least_dealt_first(unseen(playable(study), steps), participant, PLACE, random):
        offers = {method: playable_among(ids) for method, ids in stimulus.content["offers"].items()}
        if Method.GENRE in study.methods:
            offers[Method.GENRE.value] = cleared.difference(stimulus.content["banned"])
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
