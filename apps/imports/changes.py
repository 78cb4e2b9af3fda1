"""What an import does to each item, and the rule that a person's decision outlives it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, TypeVar

from django.db import models

from apps.catalog.models import Item, Rights
from apps.core.names import some_of, tidy
from apps.core.sheets import CellError, Row, Sheet
from apps.curation.history.snapshots import Snapshot, editable_fields, with_partners
from apps.curation.history.staged_imports import StagedImport
from apps.curation.models import Reason
from apps.imports.origins import Origin
from apps.imports.restrictions import loosens
from apps.jobs.progress import Progress

ItemT = TypeVar("ItemT", bound=Item)

SAME_DEGREES = 1e-6  # About 10 cm: a spreadsheet may drop a position's last digits.
EXAMPLES = 5
COLLISIONS_NAMED = 200  # Each needs a look.

# Each of a change's lists of fields that stay as they are, and how the report explains it.
REMARKS = {
    "colliding": "The sheet and someone here both changed the same field in {count} of them, and "
    "the value here was kept: {examples}. Look at each, and edit it here or in a new export.",
    "kept": "A curator's edits were kept in {count} of them: {examples}. "
    "To replace those edits, import with the overwrite option.",
    "guarded": "Rights or restrictions that were stated elsewhere were kept in {count} of them: "
    "{examples}. To lift them, edit a new export, or change them in the admin.",
    "outdated": "What was changed here since the export was kept in {count} of them: {examples}.",
    "left": "An empty cell left a value as it is in {count} of them: {examples}. "
    "To empty a field that may be empty, empty its cell in a new export.",
}


@dataclass(slots=True)
class Change(Generic[ItemT]):
    """What one row does to one item."""

    row_number: int
    item: ItemT
    overwrite: bool
    origin: Origin = field(default_factory=Origin)
    superseded: Collection[str] = ()  # The restrictions that are newer than the sheet.
    changed: list[str] = field(default_factory=list)
    before: dict[str, Any] = field(default_factory=dict)  # What the changed fields held.

    # The fields that stay as they are, by why: see REMARKS.
    colliding: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    guarded: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)

    is_new: bool = field(init=False)
    _edited: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.is_new = self.item.pk is None
        self._edited = tuple(self.item.edited)
        if not self.origin.key:
            self._claim()

    def _claim(self) -> None:
        """A demo item that the user imports, or changes in an export, is theirs."""
        if self.item.is_demo:
            self.item.is_demo = False
            self.changed.append("no longer demo")

    @property
    def outcome(self) -> str:
        return "added" if self.is_new else "updated" if self.changed else "unchanged"

    @property
    def emptied(self) -> list[str]:
        return [name for name in self.before if getattr(self.item, name) in (None, "")]

    def allows(self, name: str, column: str = "", *, is_looser: bool = False) -> bool:
        """The row differs from the item in this field: may it change it?"""
        if name == "year_precision" and self.origin.has_edited("year"):
            column = "year"  # A newly typed year brings its own.
        if (refusals := self._refusals(name, column or name, is_looser)) is not None:
            refusals.append(name)
            return False
        if self.origin.is_correction and not self.is_new:
            self.item.mark_edited([name])
        elif name in self.item.edited:
            self.item.edited.remove(name)
        self.changed.append(name)
        self._claim()
        return True

    def _refusals(self, name: str, column: str, is_looser: bool) -> list[str] | None:
        """Return the list that says why the field stays, or None if the row may write it."""
        origin = self.origin
        if self.is_new:
            return None
        if self.overwrite:  # Even so, a cell that its editor left alone publishes nothing.
            is_untouched = origin.seen is not None and not origin.has_edited(column)
            return self.guarded if is_untouched and is_looser else None
        if origin.seen is not None:
            if not origin.has_edited(column):
                return self.outdated
            is_mending = name in origin.own and not is_looser
            return self.colliding if column in origin.colliding and not is_mending else None
        if with_partners([name]).intersection(self._edited):
            return self.kept
        if is_looser and name in self.superseded:
            return self.guarded
        # An export without its stamp may be older than the sheet that withheld the track.
        if origin.key and name == "rights" and getattr(self.item, name) == Rights.WITHHELD:
            return self.guarded
        return None

    def empties(self, name: str, column: str = "") -> bool:
        """The item has a value in this field, and the row has none: may it empty it?"""
        if (column := column or name) not in self.origin.blank or self.is_new:
            return False
        if self.origin.seen is None:
            self.left.append(name)
            return False
        return self.allows(name, column, is_looser=loosens(name, getattr(self.item, name, None)))

    def merge(self, values: Mapping[str, Any]) -> None:
        """Take all that the row says of the item's own fields."""
        for name, value in values.items():
            held = getattr(self.item, name)
            if is_same(held, value):
                continue
            if self.allows(name, is_looser=loosens(name, held, value)):
                self._set(name, value)
        fields = editable_fields(type(self.item))
        for name in self.origin.blank:
            if name in values or name not in fields or getattr(self.item, name) in (None, ""):
                continue
            if self.origin.seen is None and getattr(self.item, name) == fields[name].default:
                continue  # Nobody has stated anything, so the report has nothing to tell.
            if not (fields[name].blank or self.is_new):
                self.left.append(name)
            elif self.empties(name):
                self._set(name, None if fields[name].null else "")

    def _set(self, name: str, value: Any) -> None:
        self.before[name] = getattr(self.item, name)
        setattr(self.item, name, value)


def is_same(held: object, value: object) -> bool:
    """Line endings, spacing and a position's last digits are no edit."""
    if held == value:
        return True
    if isinstance(held, str) and isinstance(value, str):
        return tidy(held) == tidy(value)
    if isinstance(held, float) and isinstance(value, float):
        return abs(held - value) < SAME_DEGREES
    return False


def stage_updates(
    record: StagedImport,
    changes: Iterable[Change[Any]],
    parts: Mapping[int, Snapshot] | None = None,
    derived: Collection[str] = (),
) -> None:
    """Stage the fields that changed in stored items, and those `derived` from them."""
    updates = [change for change in changes if change.outcome == "updated"]
    names = {"edited", "is_demo", *derived}.union(*(change.before for change in updates))
    by_id = {change.item.pk: change for change in updates}  # Merged places' rows share an item.
    for reason, is_correction in [(Reason.IMPORT, False), (Reason.CORRECTION, True)]:
        items = [c.item for c in by_id.values() if c.origin.is_correction == is_correction]
        record.update(items, names, reason, parts)


def read_values(
    row: Row, model: type[models.Model], readers: Mapping[str, Callable[[str], Any]]
) -> dict[str, Any]:
    """Read the row's filled cells as the model's fields of the same names."""
    values = {name: read(row.cells[name]) for name, read in readers.items() if name in row.cells}
    for name, value in values.items():
        if isinstance(value, str):
            check_length(model, name, value)
    return values


def read_leniently(
    row: Row,
    model: type[models.Model],
    readers: Mapping[str, Callable[[str], Any]],
    faults: list[str],
) -> dict[str, Any]:
    """Read descriptive cells. A faulty one says nothing, and is added to `faults`."""
    values: dict[str, Any] = {}
    for name in filter(row.cells.__contains__, readers):
        try:
            values |= read_values(row, model, {name: readers[name]})
        except CellError as error:
            faults.append(f"row {row.number}: {str(error).rstrip('.')}")
    return values


def note_unread(sheet: Sheet, faults: Sequence[str], progress: Progress) -> None:
    if faults:
        progress.note(f"{sheet.name}: these cells are not used: {some_of(faults)}.")


def check_length(model: type[models.Model], name: str, text: str) -> None:
    if (limit := _max_length(model, name)) and len(text) > limit:
        raise CellError(f"the {name} “{text[:30]}…” is longer than {limit} characters.")


@cache
def _max_length(model: type[models.Model], name: str) -> int | None:
    return getattr(model._meta.get_field(name), "max_length", None)


def note_ignored(sheet: Sheet, progress: Progress) -> None:
    for note in sheet.notes:
        progress.note(f"{sheet.name}: {note}")
    if sheet.ignored:
        progress.note(f"{sheet.name}: these columns are not used: {some_of(sheet.ignored)}.")


def report(changes: Sequence[Change[Any]], progress: Progress) -> None:
    for change in changes:
        progress.count(change.outcome)
    for name, remark in REMARKS.items():
        if found := [change for change in changes if getattr(change, name)]:
            shown = found[: COLLISIONS_NAMED if name == "colliding" else EXAMPLES]
            examples = (f"{c.item} ({', '.join(dict.fromkeys(getattr(c, name)))})" for c in shown)
            progress.note(remark.format(count=f"{len(found):,}", examples="; ".join(examples)))
    if emptied := [f"{c.item} ({', '.join(c.emptied)})" for c in changes if c.emptied]:
        progress.note(f"Fields were emptied in {len(emptied):,} of them: {some_of(emptied)}.")
    if renamed := [c for c in changes if "name" in c.before and not c.origin.is_correction]:
        names = [f"“{change.before['name']}” to “{change.item}”" for change in renamed]
        progress.note(f"Renamed: {some_of(names)}.")
    if lifted := [c.item for c in changes if c.before.get("rights") == Rights.WITHHELD]:
        progress.note(f"No longer withheld: {some_of(lifted)}.")


def note_gone(names: Sequence[str], progress: Progress) -> None:
    if names:
        progress.count("skipped", len(names))
        progress.note(
            f"Deleted or merged since the export, and not added again: {some_of(names)}. "
            "To add them, import with the overwrite option."
        )
