"""How an uploaded sheet's columns are understood, and what importing it would change."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import msgspec
from django.utils.text import Truncator

from apps.catalog.models import Place, Track
from apps.core import sheets
from apps.core.exceptions import ExpectedError
from apps.core.formats import archives
from apps.core.formats.tables import Table
from apps.core.storage import UPLOADS, media
from apps.imports import uploads
from apps.imports.changes import Change
from apps.imports.doubts import MOST_NAMED, Doubt, PlaceChanges, notes_on
from apps.imports.importers import IMPORTERS, Importer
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
    doubts: list[Doubt] = field(default_factory=list)
    doubts_left_out: int = 0


def is_quick(upload: str) -> bool:
    file, *others = uploads.listing(upload)
    if others or file.size > QUICK_BYTES or _stored_items() > QUICK_ITEMS:
        return False
    with media.local_path(file.name) as path:
        if not zipfile.is_zipfile(path):
            return True
        with archives.open_archive(path.name, path, sheets.MAX_UNPACKED_BYTES) as archive:
            return archives.unpacked_bytes(archive) <= 4 * QUICK_BYTES  # Most of XML is markup.


def make(
    progress: Progress, model: str, upload: str, layout: sheets.Layout | None = None, **options: Any
) -> Preview:
    """Run the import dry. It takes the arguments that the import itself will."""
    importer = IMPORTERS[model]
    with uploads.sheet(upload) as (path, beside):
        data, preview = sheets.read_file(path), Preview(path.name)
        progress.begin("Reading the file")
        try:
            _show_columns(preview, importer, data, layout)
            changes = importer.run(
                path.name, data, progress, layout=layout, dry_run=True, **beside, **options
            )
        except ExpectedError as error:
            preview.problems = str(error).splitlines()
            return preview
    # What a stored item loses needs a look sooner than what a new one brings.
    shown = [c for c in changes or () if c.is_new or c.changed or c.kept]
    shown.sort(key=lambda change: change.is_new)
    preview.lines = [_line(change) for change in shown[:MAX_CHANGES]]
    preview.lines_left_out = len(shown) - len(preview.lines)
    preview.counts, preview.notes = dict(progress.counts), progress.notes
    if isinstance(changes, PlaceChanges):
        preview.doubts = changes.doubts[:MOST_NAMED]
        preview.doubts_left_out = len(changes.doubts) - len(preview.doubts)
        asked = notes_on(changes.doubts, path.name, preview.unit)
        preview.notes = [note for note in preview.notes if note not in asked]
    return preview


def store(preview: Preview, arguments: Mapping[str, Any]) -> None:
    media.put(_name(arguments), io.BytesIO(msgspec.json.encode(preview)))


def stored(arguments: Mapping[str, Any]) -> Preview | None:
    try:
        return msgspec.json.decode(b"".join(media.chunks(_name(arguments))), type=Preview)
    except FileNotFoundError:
        uploads.listing(arguments["upload"])  # Says so if the upload itself is gone.
        return None


def _stored_items() -> int:
    return sum(model.objects.count() for model in (Place, Track, Judgement))


def _name(arguments: Mapping[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(arguments, sort_keys=True).encode()).hexdigest()
    return f"{UPLOADS}/{arguments['upload']}/{digest}.json"


def _show_columns(
    preview: Preview, importer: Importer, data: bytes, layout: sheets.Layout | None
) -> None:
    """A function of its own, so that the table is freed before the import reads it again."""
    table, positions = sheets.open_table(
        preview.file_name, data, importer.columns, importer.required, layout, importer.max_rows
    )
    preview.unit, preview.header_row = table.unit, table.header_row
    preview.columns = _columns(table, positions)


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
