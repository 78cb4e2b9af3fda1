"""A study's data as tidy CSV: a row for each observation, and a codebook for every column."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from apps.core.sheets import escape
from apps.evaluation import kinds
from apps.evaluation.models import Hearing, Step, Study
from apps.evaluation.reports.responses import participants, steps_of

Columns = Mapping[str, tuple[str, Callable[..., Any]]]  # By name: its meaning, and how to read it.


@dataclass(frozen=True)
class Sheet:
    """Each record is a tuple, which is spread over the arguments of each column's reader."""

    name: str
    row: str  # What one row is.
    columns: Columns
    records: Iterable[tuple[Any, ...]]

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(self.columns)
        for record in self.records:
            writer.writerow(_cell(read(*record)) for _, read in self.columns.values())
        return text.getvalue()


# For sheets whose records begin with a step.
STEP: Columns = {
    "participant": ("The participant’s pseudonym.", lambda s, *_: s.participant.pseudonym),
    "step": ("The step’s number for that participant, from 1.", lambda s, *_: s.number),
}
# For those that go on with a hearing.
TRACK: Columns = {
    "track_id": ("The track’s id in the catalogue.", lambda s, h, *_: h.track_id),
    "track": ("Its title and musicians, when it was shown.", lambda s, h, *_: h.label),
    "listened_s": ("The seconds of it that were played.", lambda s, h, *_: h.listened_s),
}


def sheets(study: Study) -> list[Sheet]:
    data = [*kinds.export_of(study).sheets(study), *_common(study)]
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


def _cell(value: object) -> object:
    match value:
        case bool():
            return int(value)
        case float():
            return round(value, 4)
        case datetime():
            return value.isoformat(timespec="seconds")
    return escape(value)
