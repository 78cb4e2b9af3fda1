"""What an import does to each item, and the rule that a curator's edits outlive it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from django.db import models, transaction

from apps.catalog.models import Item
from apps.catalog.sheets import CellError, Row, Sheet
from apps.jobs.progress import Progress

ItemT = TypeVar("ItemT", bound=Item)


@dataclass
class Change(Generic[ItemT]):
    """What one row does to one item."""

    row_number: int
    item: ItemT
    overwrite: bool
    is_exported: bool = False  # The row comes from our own export.
    changed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    before: dict[str, Any] = field(default_factory=dict)  # What the changed fields held.

    def __post_init__(self) -> None:
        self.is_new = self.item.pk is None
        if not self.is_exported:
            self._claim()

    def _claim(self) -> None:
        """A demo item that the user imports, or changes in an export, is theirs."""
        if self.item.is_demo:
            self.item.is_demo = False
            self.changed.append("no longer demo")

    @property
    def outcome(self) -> str:
        return "added" if self.is_new else "updated" if self.changed else "unchanged"

    def allows(self, name: str) -> bool:
        """The row differs from the item in this field: may it change it?"""
        if name in self.item.edited:
            if not self.overwrite:
                self.kept.append(name)
                return False
            self.item.edited.remove(name)
        self.changed.append(name)
        self._claim()
        return True

    def merge(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if (held := getattr(self.item, name)) != value and self.allows(name):
                self.before[name] = held
                setattr(self.item, name, value)


def read_values(
    row: Row, model: type[models.Model], readers: Mapping[str, Callable[[str], Any]]
) -> dict[str, Any]:
    """Read the row's filled cells as the model's fields of the same names."""
    values = {name: read(row.cells[name]) for name, read in readers.items() if name in row.cells}
    for name, value in values.items():
        if isinstance(value, str):
            check_length(model, name, value)
    return values


def check_length(model: type[models.Model], name: str, text: str) -> None:
    limit = getattr(model._meta.get_field(name), "max_length", None)
    if limit and len(text) > limit:
        raise CellError(f"the {name} “{text[:30]}…” is longer than {limit} characters.")


def all_or_nothing(*, dry_run: bool) -> AbstractContextManager[object]:
    """A dry run only reads, so it takes no lock, and holds up nobody's edit."""
    return nullcontext() if dry_run else transaction.atomic()


def note_ignored(sheet: Sheet, progress: Progress) -> None:
    for note in sheet.notes:
        progress.note(f"{sheet.name}: {note}")
    if sheet.ignored:
        progress.note(f"{sheet.name}: these columns are not used: {some_of(sheet.ignored)}.")


def some_of(items: Sequence[object], limit: int = 20) -> str:
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + more


def report(changes: Sequence[Change[Any]], progress: Progress) -> None:
    for change in changes:
        progress.count(change.outcome)
    if kept := [change for change in changes if change.kept]:
        examples = "; ".join(f"{change.item} ({', '.join(change.kept)})" for change in kept[:5])
        progress.note(
            f"A curator's edits were kept in {len(kept):,} of them: {examples}. "
            "To replace those edits, import with the overwrite option."
        )
