"""Importing a sheet of musicians."""

from typing import Any

from apps.catalog import cells, spellings
from apps.catalog.models import Musician
from apps.core.names import fold, tidy
from apps.core.sheets import CellError, Layout, Problems, Row, Sheet, parse_sheet
from apps.curation.history.staged_imports import StagedImport, import_whole
from apps.imports import stamps
from apps.imports.changes import (
    Change,
    note_gone,
    note_ignored,
    note_unread,
    read_leniently,
    read_values,
    report,
    stage_updates,
)
from apps.imports.credits import Musicians
from apps.imports.origins import Origin, compare_origins, origin_of
from apps.jobs.progress import Progress

COLUMNS = {
    "id": [],
    "name": ["musician", "artist"],
    "description": [],
    "iri": ["graph iri", "uri", "wikidata", "qid"],
    "born": ["year of birth"],
    "musicbrainz_id": ["mbid", "musicbrainz artist id"],
    stamps.COLUMN: [],
}
REQUIRED = [["name"]]
READERS = {"name": tidy, "description": lambda text: text.replace("\r\n", "\n"), "iri": cells.iri}
DESCRIPTIVE = {"born": spellings.year, "musicbrainz_id": spellings.musicbrainz_id}


def import_musicians(
    name: str,
    data: bytes,
    progress: Progress,
    *,
    overwrite: bool = False,
    layout: Layout | None = None,
    dry_run: bool = False,
    author_id: int | None = None,
) -> list[Change[Musician]]:
    """Add or update musicians. An export finds them by id, and so may rename them."""
    sheet = parse_sheet(name, data, COLUMNS, REQUIRED, layout=layout)
    note_ignored(sheet, progress)
    unread: list[str] = []
    details = {row.number: read_leniently(row, Musician, DESCRIPTIVE, unread) for row in sheet.rows}
    note_unread(sheet, unread, progress)

    def stage(record: StagedImport) -> list[Change[Musician]]:
        problems, musicians, gone = Problems(name), Musicians(), []
        changes: dict[int, Change[Musician]] = {}
        origins = {row.number: origin_of(row, sheet, Musician) for row in sheet.rows}
        compare_origins(origins.values(), Musician, author_id)
        for row in progress.over("Reading musicians", sheet.rows):
            with problems.at(row.number):
                if "name" not in row.cells:
                    raise CellError("the musician has no name.")
                if origins[row.number].is_gone and not overwrite:
                    gone.append(row.cells["name"])
                    continue
                values = read_values(row, Musician, READERS) | details[row.number]
                change = _merge(
                    row, values, sheet, origins[row.number], musicians, overwrite=overwrite
                )
                if (earlier := changes.setdefault(id(change.item), change)) is not change:
                    raise CellError(f"“{change.item}” is also in row {earlier.row_number}.")
        problems.raise_any()
        note_gone(gone, progress)
        if not dry_run:
            record.add([change.item for change in changes.values() if change.is_new])
            stage_updates(record, changes.values())
        return [*changes.values()]

    changes = import_whole(name, progress, author_id, stage, dry_run=dry_run)
    report(changes, progress)
    return changes


def _merge(
    row: Row,
    values: dict[str, Any],
    sheet: Sheet,
    origin: Origin,
    musicians: Musicians,
    *,
    overwrite: bool,
) -> Change[Musician]:
    numbered = musicians.by_id.get(int(origin.key)) if origin.key.isdecimal() else None
    if numbered and (origin.seen is not None or _is_unstamped_export(sheet, values, numbered)):
        change = Change(row.number, numbered, overwrite, origin)
        change.merge(values)
        if "name" in change.changed:
            musicians.note_renaming(numbered)
        return change
    musician = musicians.named(values.pop("name"), [numbered.pk] if numbered else [])
    change = Change(row.number, musician, overwrite, Origin(origin.blank))
    change.merge(values)
    return change


def _is_unstamped_export(sheet: Sheet, values: dict[str, str], musician: Musician) -> bool:
    """Many files number their own rows, so a bare id must agree with the musician it names."""
    if set(sheet.columns).difference(DESCRIPTIVE) != {"id", *READERS}:
        return False
    same_surname = fold(values["name"]).split()[-1:] == fold(musician.name).split()[-1:]
    return same_surname or any(
        values.get(n) == getattr(musician, n) for n in ("iri", "description")
    )
