"""The report, which is the paper's table 2, and the export."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from apps.evaluation.kinds.tags.questions import TAGS, prompts_of
from apps.evaluation.models import Step, Study
from apps.evaluation.reports.comparisons import Contest
from apps.evaluation.reports.responses import answers_to, by_person
from apps.evaluation.reports.sections import Section, Table, figure, no_answers, points
from apps.evaluation.reports.tidy import STEP, TRACK, Columns, Sheet
from apps.evaluation.statistics.estimates import clustered_mean, clustered_proportion

KINDS = ["predicted", "random"]


def sections(study: Study, query: Mapping[str, str]) -> list[Section]:
    if not (steps := answers_to(study, TAGS)):
        return no_answers()
    arms = {kind.capitalize(): partial(_left_ticked, kind, None) for kind in KINDS}
    text = "The share of the tags that came ticked which participants left ticked."
    contest = Contest(steps, arms, "Acceptance")
    return [*contest.sections("Tags", text), _activity(steps), _by_tag(study, steps)]


def _left_ticked(kind: str, tag: int | None, step: Step) -> list[bool]:
    return [n in step.answer["ticked"] for n in prompts_of(step)[kind] if tag in (None, n)]


def _activity(steps: Sequence[Step]) -> Section:
    ticked = clustered_mean(*by_person(steps, lambda step: [len(step.answer["ticked"])]))
    counts = Counter({kind: sum(sum(_left_ticked(kind, None, s)) for s in steps) for kind in KINDS})
    total = sum(len(step.answer["ticked"]) for step in steps)
    rows = [
        ("Sessions (one participant, one track)", len(steps)),
        ("Tags ticked in a session", figure(ticked, points)),
        ("Tags ticked in all", total),
        ("Of them, added by participants", total - counts.total()),
    ]
    text = "Few added tags would suggest that people only revised what came ticked."
    return Section("How active participants were", text, Table(["Count", "Value"], rows))


def _by_tag(study: Study, steps: Sequence[Step]) -> Section:
    rows = []
    for number, tag in enumerate(study.frozen["tags"]):
        row = [tag["name"]]
        for kind in KINDS:
            left, shown = by_person(steps, partial(_left_ticked, kind, number))
            row += [sum(shown), figure(clustered_proportion(left, shown)) if shown else "–"]
        rows.append(row)
    headings = ["Tag", "Times predicted", "Accepted", "Times random", "Accepted"]
    return Section("By tag", table=Table(headings, sorted(rows)))


ANSWERS: Columns = {
    **STEP,
    **TRACK,
    "was_learnt": ("1 if the tagger trained on it.", lambda s, h, n, name: s.content["was_learnt"]),
    "tag": ("The tag’s name when the study opened.", lambda s, h, n, name: name),
    "prompt": (
        "Why it came ticked: predicted, random or none.",
        lambda s, h, n, name: _prompt(s, n),
    ),
    "ticked": (
        "1 if it was ticked in the end, else 0.",
        lambda s, h, n, name: n in s.answer["ticked"],
    ),
}


def sheets(study: Study) -> list[Sheet]:
    records = (
        (step, step.hearings.all()[0], number, tag["name"])
        for step in answers_to(study, TAGS)
        for number, tag in enumerate(study.frozen["tags"])
    )
    return [Sheet("answers", "One tag for one participant and track.", ANSWERS, records)]


def _prompt(step: Step, number: int) -> str:
    return next((kind for kind, tags in prompts_of(step).items() if number in tags), "none")
