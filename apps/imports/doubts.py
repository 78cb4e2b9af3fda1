"""Rows that may or may not mean a stored place, and the answers that settle them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from apps.catalog.models import Place
from apps.imports.changes import Change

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
    """What an import of places changes, with the rows in doubt: first those left out."""

    def __init__(self, changes: Iterable[Change[Place]], doubts: Sequence[Doubt]) -> None:
        super().__init__(changes)
        self.doubts = sorted(doubts, key=lambda doubt: doubt.default == NEW)


def distance_text(distance_m: float) -> str:
    if distance_m < 1:
        return "on the same spot"
    return f"{distance_m:.0f} m away" if distance_m < 1000 else f"{distance_m / 1000:,.1f} km away"


def notes_on(doubts: Sequence[Doubt], file_name: str, unit: str) -> list[str]:
    """Name the rows in doubt, and say how to settle them."""
    notes = [
        f"{file_name}, {unit} {doubt.row_number}: “{doubt.name}” may be "
        f"{' or '.join(map(str, doubt.candidates))}, and is "
        f"{'added as a new place' if doubt.default == NEW else 'left out'}."
        for doubt in doubts[:MOST_NAMED]
    ]
    if len(doubts) > MOST_NAMED:
        notes.append(f"{len(doubts) - MOST_NAMED:,} more are in doubt.")
    if left_out := [doubt.row_number for doubt in doubts if doubt.default == SKIP]:
        notes.append(
            "To settle what is left out, import the file in the admin, whose preview asks. Or run "
            f"import_places with --same {left_out[0]} or --new {left_out[0]}: each takes "
            f"{unit} numbers with commas between, or “{OTHERS}”."
        )
    if len(left_out) < len(doubts):
        notes.append("If an added place was already here, select both and choose “Merge into one”.")
    return notes
