"""Where a row comes from, and so what its writer meant by it.

A source sheet proposes values. An export of this site is a page left open: its editor means the
cells that they changed, as a curator's edit, and knows nothing of what happened here since.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from apps.catalog.models import Item
from apps.core.batches import batches
from apps.core.collisions import compare
from apps.core.sheets import Row, Sheet
from apps.curation.history.snapshots import marks_of, with_partners
from apps.curation.models import Edit, Reason
from apps.imports import stamps


@dataclass(slots=True)
class Origin:
    blank: Collection[str] = ()  # The columns that the sheet has and the row leaves empty.
    key: str = ""  # Which item it is, if the row comes from an export of any site.
    is_correction: bool = False  # It is an export of this site, as far as can be told.
    seen: stamps.Digests | None = None  # What the export held, if the row still says so.
    wanted: stamps.Digests = field(default_factory=dict)
    item_id: str = ""

    # What `compare_origins` finds.
    colliding: Collection[str] = ()  # Columns that were changed here too, in another way.
    own: Collection[str] = ()  # Fields that the same user was the last to change, by an export.
    is_gone: bool = False  # Its item was deleted or merged since.

    def has_edited(self, column: str) -> bool:
        return self.seen is not None and self.wanted.get(column) != self.seen.get(column)


def restore_keys(sheet: Sheet, model: type[Item]) -> None:
    """An export that has lost its key column is still one, if each stamp fits its row's id."""
    column = stamps.KEYS[model]
    if stamps.COLUMN in sheet.columns and column not in sheet.columns:
        keys = {str(pk): str(key) for pk, key in model._default_manager.values_list("pk", column)}
        for cells in (row.cells for row in sheet.rows):
            key = keys.get(cells.get("id", ""))
            if key and stamps.COLUMN in cells and stamps.read(key, cells[stamps.COLUMN]):
                cells[column] = key


@lru_cache(1024)
def _shared(columns: tuple[str, ...]) -> tuple[str, ...]:
    """Most rows leave the same cells empty, and one tuple serves them all."""
    return columns


def origin_of(row: Row, sheet: Sheet, model: type[Item]) -> Origin:
    cells = row.cells
    origin = Origin(_shared(tuple(column for column in sheet.columns if column not in cells)))
    if key := cells.get(stamps.KEYS[model]):
        origin.key, origin.item_id = key.lower(), cells.get("id", "")
        if stamps.COLUMN in cells:
            origin.seen = stamps.read(key, cells[stamps.COLUMN])
        origin.is_correction = origin.seen is not None or stamps.COLUMN not in cells
    if origin.seen is not None:
        # A column that was deleted from the sheet says nothing.
        origin.wanted = {c: d for c, d in origin.seen.items() if c not in sheet.columns}
        origin.wanted |= stamps.digests(cells)
    return origin


def compare_origins(origins: Iterable[Origin], model: type[Item], author_id: int | None) -> None:
    """Find what happened here since the rows were exported. Call it in the import's transaction."""
    if not (stamped := [origin for origin in origins if origin.seen is not None]):
        return
    from apps.imports.exports import stored_digests  # Most imports need no exporter.

    edits = Edit.objects.filter(kind=model.__name__.lower())
    key_field = stamps.KEYS[model]
    ids = {str(key): pk for key, pk in model._default_manager.values_list(key_field, "pk")}
    if missing := [origin for origin in stamped if origin.key not in ids]:
        ended = edits.filter(reason__in=[Reason.DELETION, Reason.MERGE])
        ended_ids = set(map(str, ended.values_list("item_id", flat=True)))
        for origin in missing:
            origin.is_gone = origin.item_id in ended_ids

    for part in batches(o for o in stamped if o.key in ids and o.wanted != o.seen):
        stored = stored_digests(model, [ids[origin.key] for origin in part])
        for origin in part:
            seen = origin.seen or {}
            wanted = dict.fromkeys(seen) | origin.wanted
            found = compare(seen=seen, wanted=wanted, stored=stored[ids[origin.key]])
            origin.colliding = with_partners(found.colliding)
            if origin.colliding and author_id:
                origin.own = _last_corrected_by(author_id, edits.filter(item_id=ids[origin.key]))


def _last_corrected_by(author_id: int, edits: Iterable[Edit]) -> set[str]:
    """Someone who mends their export and imports it again collides with nobody."""
    last: dict[str, Edit] = {}
    for edit in edits:  # The latest first.
        last = dict.fromkeys(with_partners(marks_of(edit.changes)), edit) | last
    return {
        name
        for name, edit in last.items()
        if (edit.reason, edit.author_id) == (Reason.CORRECTION, author_id)
    }
