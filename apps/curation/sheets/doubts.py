"""Rows that may or may not mean a stored place, and the answers that settle them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from apps.catalog.models import Place
from apps.catalog.sheets import Sheet
from apps.curation.sheets.changes import Change
from apps.jobs.progress import Progress

# Answers go by a row's number, or by OTHERS. Each is a place's id, or one of these.
SAME, NEW, SKIP = "same", "new", "skip"
OTHERS = "all"

MOST_NAMED = 100


@dataclass
class Candidate:
    place_id: int
    name: str
    facts: list[str]
    distance_m: float | None

    def __str__(self) -> str:
        away = "" if self.distance_m is None else f", {distance_text(self.distance_m)}"
        return f"“{self.name}” (id {self.place_id}{away})"


@dataclass
class Doubt:
    row_number: int
    name: str
    facts: list[str]
    candidates: list[Candidate]  # The likeliest first.
    default: str  # NEW or SKIP.


class PlaceChanges(list[Change[Place]]):
    """What an import of places changes, with the rows that nobody has answered for."""

    def __init__(self, changes: Iterable[Change[Place]], doubts: Sequence[Doubt]) -> None:
        super().__init__(changes)
        self.doubts = doubts


def distance_text(distance_m: float) -> str:
    if distance_m < 1:
        return "on the same spot"
    return f"{distance_m:.0f} m away" if distance_m < 1000 else f"{distance_m / 1000:,.1f} km away"


def report_doubts(sheet: Sheet, doubts: Sequence[Doubt], progress: Progress) -> None:
    for doubt in sorted(doubts, key=lambda doubt: doubt.default == NEW)[:MOST_NAMED]:
        progress.note(
            f"{sheet.name}, {sheet.unit} {doubt.row_number}: “{doubt.name}” may be "
            f"{' or '.join(map(str, doubt.candidates))}, and is "
            f"{'added as a new place' if doubt.default == NEW else 'left out'}."
        )
    if len(doubts) > MOST_NAMED:
        progress.note(f"{len(doubts) - MOST_NAMED:,} more are in doubt.")
    if left_out := [doubt.row_number for doubt in doubts if doubt.default == SKIP]:
        progress.count("left out", len(left_out))
        progress.note(
            "To settle what is left out, import the file in the admin, whose preview asks. Or run "
            f"import_places with --same {left_out[0]} or --new {left_out[0]}: each takes "
            f"{sheet.unit} numbers with commas between, or “{OTHERS}”."
        )
    if len(left_out) < len(doubts):
        progress.note("If an added place was already here, select both and choose “Merge into one”.")
