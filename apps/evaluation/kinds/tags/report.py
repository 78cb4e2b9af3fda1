"""The paper's table 2."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from apps.evaluation.kinds.tags.questions import TAGS, prompts_of
from apps.evaluation.models import Step, Study
from apps.evaluation.reports.comparisons import Contest
from apps.evaluation.reports.responses import answers_to, by_person
from apps.evaluation.reports.sections import Section, Table, figure, no_answers, points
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
