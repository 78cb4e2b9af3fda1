"""A study's whole report and export: its kind's own parts, and those that every study has."""

import io
import zipfile
from collections import Counter
from collections.abc import Mapping
from statistics import median

from apps.evaluation import kinds
from apps.evaluation.models import Hearing, Step, Study
from apps.evaluation.models.participants import GENRES
from apps.evaluation.reports.responses import participants, steps_of
from apps.evaluation.reports.sections import Section, Table
from apps.evaluation.reports.tidy import STEP, TRACK, Columns, Sheet


def report(study: Study, query: Mapping[str, str]) -> list[Section]:
    return [*kinds.results_of(study).sections(study, query), _participation(study)]


def _participation(study: Study) -> Section:
    steps = Counter(steps_of(study).exclude(task=GENRES).values_list("status", flat=True))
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


def sheets(study: Study) -> list[Sheet]:
    data = [*kinds.results_of(study).sheets(study), *_common(study)]
    columns: Columns = {
        "file": ("", lambda sheet, name: f"{sheet.name}.csv"),
        "row": ("", lambda sheet, name: sheet.row),
        "column": ("", lambda sheet, name: name),
        "meaning": ("", lambda sheet, name: sheet.columns[name][0]),
    }
    return [*data, Sheet("codebook", "", columns, [(s, name) for s in data for name in s.columns])]


def archive(study: Study) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as files:
        for sheet in sheets(study):
            # Without the byte-order mark, Excel would misread accents.
            files.writestr(f"{sheet.name}.csv", sheet.csv().encode("utf-8-sig"))
    return content.getvalue()


def _common(study: Study) -> list[Sheet]:
    people: Columns = {
        "participant": (STEP["participant"][0], lambda p: p.pseudonym),
        "consented_at": ("When they consented, in UTC.", lambda p: p.consented_at),
        "finished_at": (
            "When they finished, in UTC. Empty if they have not.",
            lambda p: p.finished_at,
        ),
    }
    steps: Columns = {
        **STEP,
        "task": ("What the step asked.", lambda s: s.task),
        "stimulus_id": ("Its place, track, pair or list in this study.", lambda s: s.stimulus_id),
        "status": (
            "open, answered, skipped or withdrawn. Only answered counts.",
            lambda s: s.status,
        ),
        "shown_at": ("When it was first shown, in UTC.", lambda s: s.dealt_at),
        "ended_at": ("When it ended, in UTC.", lambda s: s.ended_at),
    }
    listening: Columns = {
        **STEP,
        "position": ("The track’s position on the page, from 1.", lambda s, h: h.position),
        **TRACK,
    }
    heard = Hearing.objects.filter(step__in=steps_of(study).filter(status=Step.Status.ANSWERED))
    heard = heard.select_related("step__participant").order_by("step", "position")
    dealt = steps_of(study).select_related("participant")
    return [
        Sheet("participants", "A participant.", people, zip(participants(study))),
        Sheet("steps", "A page that a participant was shown.", steps, zip(dealt.iterator())),
        Sheet(
            "listening",
            "A track on an answered page.",
            listening,
            ((h.step, h) for h in heard.iterator()),
        ),
    ]
