"""The report, which is the paper's figures 5 and 6, and the export."""

from collections.abc import Mapping, Sequence
from functools import partial

from apps.evaluation.kinds.place_fit.questions import PLACE
from apps.evaluation.models import Step, Study
from apps.evaluation.models.participants import GENRES
from apps.evaluation.reports.comparisons import Contest
from apps.evaluation.reports.responses import answers_to, grouped
from apps.evaluation.reports.sections import Link, Section, Table, figure, no_answers
from apps.evaluation.reports.tidy import STEP, TRACK, Columns, Sheet
from apps.evaluation.statistics.significance import FEWEST_PEOPLE
from apps.recommendations.models import Method

PLACES_PLOTTED = 2
DEFINITION = (
    "The share of sessions in which a method’s track was ticked. A session is one participant at "
    "one place, and a track that several methods chose is credited to each."
)


def sections(study: Study, query: Mapping[str, str]) -> list[Section]:
    if not (steps := answers_to(study, PLACE)):
        return no_answers()
    by_place = grouped(steps, lambda step: str(step.stimulus_id))
    if theirs := by_place.get(query.get("place", "")):
        text = "Only its sessions count in the plot and the tests."
        heading = Section(f"One place: {theirs[0].stimulus}", text)
        return [heading, *_contest(study, theirs).sections("Method", DEFINITION)]
    places = [_contest(study, theirs) for theirs in by_place.values()]
    return [*_contest(study, steps).sections("Method", DEFINITION), _by_place(places)]


def _contest(study: Study, steps: Sequence[Step]) -> Contest:
    arms = {str(Method(method).label): partial(_was_ticked, method) for method in study.methods}
    return Contest(steps, arms, "Selection probability")


def _was_ticked(method: str, step: Step) -> list[bool]:
    return [h.position in step.answer["ticked"] for h in step.hearings.all() if method in h.methods]


def _by_place(places: list[Contest]) -> Section:
    def name(place: Contest) -> str:
        return str(place.steps[0].stimulus)

    def gap(place: Contest) -> float:
        ticks = [place.counts(arm)[0] for arm in place.arms]
        return (max(ticks) - min(ticks)) / len(place.steps)

    rows = [
        (
            Link(name(place), f"?place={place.steps[0].stimulus_id}"),
            len(place.steps),
            *(figure(estimate, "{:.2f}".format) for estimate in place.estimates().values()),
        )
        for place in sorted(places, key=name)
    ]
    known = [place for place in places if len(place.steps) >= FEWEST_PEOPLE]
    widest = sorted(known, key=gap, reverse=True)[:PLACES_PLOTTED]
    text = "Follow a place’s name for its own plot and tests."
    if widest:
        text += " The methods differ most at the places plotted, and some of that is chance."
    table = Table(["Place", "Sessions", *places[0].arms], rows)
    return Section("By place", text, table, [place.plot(name(place)) for place in widest])


CHOICES: Columns = {
    **STEP,
    "place_id": ("The place’s id in the catalogue.", lambda s, h, m: s.content["place_id"]),
    "place": ("Its name when the study opened.", lambda s, h, m: s.stimulus.label),
    "method": ("The method. Those that chose one track have a row each.", lambda s, h, m: m),
    "position": ("The track’s position on the page, from 1.", lambda s, h, m: h.position),
    **TRACK,
    "ticked": (
        "1 if it was said to suit, else 0.",
        lambda s, h, m: h.position in s.answer["ticked"],
    ),
}
FAVOURITES: Columns = {**STEP, "genre": ("A genre that they like.", lambda s, genre: genre)}


def sheets(study: Study) -> list[Sheet]:
    choices = (
        (step, hearing, method)
        for step in answers_to(study, PLACE)
        for hearing in step.hearings.all()
        for method in hearing.methods
    )
    genres = ((s, genre) for s in answers_to(study, GENRES) for genre in s.answer["genres"])
    return [
        Sheet("answers", "One method’s track for one participant and place.", CHOICES, choices),
        Sheet("genres", "One of a participant’s favourite genres.", FAVOURITES, genres),
    ]
