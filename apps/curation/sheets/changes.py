"""What an import does to each item, and the rule that a curator's edits outlive it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from django.db import models, transaction

from apps.catalog.models import Item
from apps.catalog.sheets import CellError, Row, Sheet
from apps.jobs.progress import Progress

ItemT = TypeVar("ItemT", bound=Item)
M = TypeVar("M", bound=models.Model)


@dataclass
class Change(Generic[ItemT]):
    """What one row does to one item."""

    row_number: int
    item: ItemT
    overwrite: bool
    changed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.is_new = self.item.pk is None
        if self.item.is_demo:  # Once the user has imported it, it is theirs.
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
        return True

    def merge(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if getattr(self.item, name) != value and self.allows(name):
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


def save_all(model: type[M], items: Iterable[M]) -> None:
    """Insert or update many rows at once; `bulk_update` is some twenty times slower."""
    fields = [f.name for f in model._meta.concrete_fields if not f.primary_key]
    model._default_manager.bulk_create(
        items, update_conflicts=True, unique_fields=["pk"], update_fields=fields, batch_size=1000
    )


@contextmanager
def all_or_nothing(*, dry_run: bool) -> Iterator[None]:
    """A dry run does all that the real one does, and then takes it back."""
    with transaction.atomic():
        yield
        transaction.set_rollback(dry_run)


def note_ignored(sheet: Sheet, progress: Progress) -> None:
    if sheet.ignored:
        progress.note(f"{sheet.name}: these columns are not used: {', '.join(sheet.ignored)}.")


def report(changes: Sequence[Change[Any]], progress: Progress) -> None:
    for change in changes:
        progress.count(change.outcome)
    if kept := [change for change in changes if change.kept]:
        examples = "; ".join(f"{change.item} ({', '.join(change.kept)})" for change in kept[:5])
        progress.note(
            f"A curator's edits were kept in {len(kept):,} of them: {examples}. "
            "To replace those edits, import with the overwrite option."
        )
