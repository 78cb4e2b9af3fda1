"""A study's whole report."""

from collections import Counter
from collections.abc import Mapping
from statistics import median

from apps.evaluation import kinds
from apps.evaluation.models import Hearing, Step, Study
from apps.evaluation.reports.responses import participants, steps_of
from apps.evaluation.reports.sections import Section, Table


def report(study: Study, query: Mapping[str, str]) -> list[Section]:
    return [*kinds.results_of(study).sections(study, query), _participation(study)]


def _participation(study: Study) -> Section:
    steps = Counter(steps_of(study).values_list("status", flat=True))
    rows: list[tuple[str, str | int]] = [
        ("Participants", participants(study).count()),
        ("Of them, finished", participants(study).exclude(finished_at=None).count()),
        ("Withdrew or were erased", study.erased),
        ("Steps answered", steps[Step.Status.ANSWERED]),
        ("Steps skipped", steps[Step.Status.SKIPPED]),
        ("Steps withdrawn with a track or a place", steps[Step.Status.WITHDRAWN]),
    ]
    answered = steps_of(study).filter(status=Step.Status.ANSWERED)
    if heard_s := list(
        Hearing.objects.filter(step__in=answered).values_list("listened_s", flat=True)
    ):
        rows.append(
            ("Tracks played, of those offered", f"{sum(map(bool, heard_s))} of {len(heard_s)}")
        )
    if played_s := list(filter(None, heard_s)):
        rows.append(("Median listening to a played track", f"{median(played_s):.1f} s"))
    text = (
        "In the whole study. Every answered step counts, also of those who did not finish. "
        "Previews never count."
    )
    return Section("Participation", " ".join([text, *study.notes]), Table(["Count", "Value"], rows))
