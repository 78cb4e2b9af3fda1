"""Tidy CSV: a row for each observation, and a meaning for every column."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from apps.core.sheets import escape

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


def _cell(value: object) -> object:
    match value:
        case bool():
            return int(value)
        case float():
            return round(value, 4)
        case datetime():
            return value.isoformat(timespec="seconds")
    return escape(value)
