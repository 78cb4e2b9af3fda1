"""How an uploaded sheet's columns are understood, and what importing it would change."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from django.utils.text import Truncator

from apps.catalog import sheets
from apps.catalog.formats import archives
from apps.catalog.formats.tables import Table
from apps.catalog.models import Place, Track
from apps.curation.sheets import uploads
from apps.curation.sheets.changes import Change
from apps.curation.sheets.importers import IMPORTERS
from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.models import Judgement

# With a larger file, or more items to compare it with, a job makes the preview.
QUICK_BYTES = 256 * 2**10
QUICK_ITEMS = 20_000
MAX_CHANGES = 100
MAX_COLUMNS = 300
SAMPLE_ROWS = 200


@dataclass
class Column:
    position: int
    title: str
    samples: list[str]
    meaning: str  # Empty if it is not used.


@dataclass
class Line:
    row_number: int
    item: str
    outcome: str
    details: list[str]
    kept: list[str]


@dataclass
class Preview:
    file_name: str
    unit: str = "row"
    header_row: int | None = None
    columns: list[Column] = field(default_factory=list)  # Empty if the file is unreadable.
    problems: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    lines_left_out: int = 0


def is_quick(upload: str) -> bool:
    (path,) = uploads.files(upload)
    if path.stat().st_size > QUICK_BYTES or _stored_items() > QUICK_ITEMS:
        return False
    if not zipfile.is_zipfile(path):
        return True
    with archives.open_archive(path.name, path, sheets.MAX_UNPACKED_BYTES) as archive:
        return archives.unpacked_bytes(archive) <= 4 * QUICK_BYTES  # Most of XML is markup.


def make(
    progress: Progress, model: str, upload: str, layout: sheets.Layout | None = None, **options: Any
) -> Preview:
    """Run the import dry. It takes the arguments that the import itself will."""
    (path,) = uploads.files(upload)
    importer, data, preview = IMPORTERS[model], sheets.read_file(path), Preview(path.name)
    progress.begin("Reading the file")
    try:
        table, positions = sheets.open_table(
            path.name, data, importer.columns, importer.required, layout
        )
        preview.unit, preview.header_row = table.unit, table.header_row
        preview.columns = _columns(table, positions)
        changes = importer.run(path.name, data, progress, layout=layout, dry_run=True, **options)
    except ExpectedError as error:
        preview.problems = str(error).splitlines()
        return preview
    # What a stored item loses needs a look sooner than what a new one brings.
    shown = [c for c in changes or () if c.is_new or c.changed or c.kept]
    shown.sort(key=lambda change: change.is_new)
    preview.lines = [_line(change) for change in shown[:MAX_CHANGES]]
    preview.lines_left_out = len(shown) - len(preview.lines)
    preview.counts, preview.notes = dict(progress.counts), progress.notes
    return preview


def store(preview: Preview, arguments: Mapping[str, Any]) -> None:
    draft = _path(arguments).with_suffix(".part")
    draft.write_bytes(msgspec.json.encode(preview))
    draft.replace(_path(arguments))


def stored(arguments: Mapping[str, Any]) -> Preview | None:
    path = _path(arguments)
    return msgspec.json.decode(path.read_bytes(), type=Preview) if path.exists() else None


def _stored_items() -> int:
    return sum(model.objects.count() for model in (Place, Track, Judgement))


def _path(arguments: Mapping[str, Any]) -> Path:
    digest = hashlib.sha256(json.dumps(arguments, sort_keys=True).encode()).hexdigest()
    return uploads.folder(arguments["upload"]) / f"{digest}.json"


def _columns(table: Table, positions: Mapping[str, int]) -> list[Column]:
    meanings = {position: column for column, position in positions.items()}
    listed = sorted({*range(min(len(table.titles), MAX_COLUMNS)), *meanings})
    titles = dict(enumerate(table.titles))
    rows = list(islice(table.rows({str(i): i for i in listed}, sheets.Problems("")), SAMPLE_ROWS))
    columns = []
    for i in listed:
        values = dict.fromkeys(row.cells[str(i)] for row in rows if str(i) in row.cells)
        if values or titles.get(i) or i in meanings:
            samples = [_short(value) for value in islice(values, 3)]
            title = _short(titles.get(i) or f"Column {i + 1}")
            columns.append(Column(i, title, samples, meanings.get(i, "")))
    return columns


def _line(change: Change[Any]) -> Line:
    item = change.item
    if change.is_new:
        position = getattr(item, "latitude", None) is not None and (
            f"{item.latitude:.5f}, {item.longitude:.5f}"
        )
        details = [text for text in (getattr(item, "whereabouts", ""), position) if text]
    else:
        details = [
            f"{name}: {_short(change.before[name])} → {_short(getattr(item, name))}"
            if name in change.before
            else name
            for name in change.changed
        ]
    return Line(change.row_number, str(item), change.outcome, details, change.kept)


def _short(value: object) -> str:
    return "(empty)" if value in (None, "") else Truncator(str(value)[:100]).chars(50)
