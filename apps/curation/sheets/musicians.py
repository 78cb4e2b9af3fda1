"""Importing a sheet of musicians."""

from apps.catalog import cells
from apps.catalog.models import Musician
from apps.catalog.names import tidy
from apps.catalog.saving import save_all
from apps.catalog.sheets import CellError, Layout, Problems, parse_sheet
from apps.catalog.signals import announce, tracks_changed
from apps.curation.sheets.changes import (
    Change,
    all_or_nothing,
    note_ignored,
    read_values,
    report,
)
from apps.curation.sheets.credits import Musicians
from apps.jobs.progress import Progress

COLUMNS = {
    "id": [],
    "name": ["musician", "artist"],
    "description": [],
    "iri": ["graph iri", "uri", "wikidata", "qid"],
}
REQUIRED = [["name"]]


def import_musicians(
    name: str,
    data: bytes,
    progress: Progress,
    *,
    overwrite: bool = False,
    layout: Layout | None = None,
    dry_run: bool = False,
) -> list[Change[Musician]]:
    """Add or update musicians by name. The id only tells namesakes apart."""
    sheet = parse_sheet(name, data, COLUMNS, REQUIRED, layout=layout)
    note_ignored(sheet, progress)
    problems = Problems(name)
    changes: dict[int, Change[Musician]] = {}
    with all_or_nothing(dry_run=dry_run):
        musicians = Musicians()
        for row in progress.over("Reading musicians", sheet.rows):
            with problems.at(row.number):
                if "name" not in row.cells:
                    raise CellError("the musician has no name.")
                row_id = row.cells.get("id", "")
                musician = musicians.named(
                    tidy(row.cells["name"]), [int(row_id)] if row_id.isdecimal() else []
                )
                if earlier := changes.get(id(musician)):
                    raise CellError(f"“{musician}” is also in row {earlier.row_number}.")
                is_exported = row_id == str(musician.pk)
                change = Change(row.number, musician, overwrite, is_exported)
                changes[id(musician)] = change
                change.merge(read_values(row, Musician, {"description": str, "iri": cells.iri}))
        problems.raise_any()
        changed = [c.item for c in changes.values() if c.outcome != "unchanged"]
        if changed and not dry_run:
            save_all(Musician, changed)
            announce(tracks_changed)
    report([*changes.values()], progress)
    return [*changes.values()]
