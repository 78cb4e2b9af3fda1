"""Reading what a sheet, or a folder, says about tracks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from apps.catalog import cells
from apps.catalog.audio.folders import audio_files
from apps.catalog.models import Rights, Role, Track
from apps.catalog.names import fold, tidy
from apps.catalog.sheets import CellError, Layout, Problems, parse_sheet, split_list
from apps.curation.sheets import stamps
from apps.curation.sheets.changes import note_ignored, read_values
from apps.curation.sheets.origins import Origin, origin_of
from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress

COLUMNS = {
    "file": ["file name", "file path", "path", "audio"],
    "title": ["name"],
    "artist": ["artists", "performer", "performers"],
    "composer": ["composers"],
    "genre": [],
    "licence": ["license"],
    "rights": ["cleared"],
    "rights_until": ["rights expire", "expires"],
    "attribution": [],
    "is_synthesised": ["synthesised", "synthesized"],
    "audio_hash": [],
    "id": [],
    "duration_s": [],  # Exports carry this and the next, for reading only.
    "profile": [],
    stamps.COLUMN: [],
}
REQUIRED = [["file", "audio_hash"]]
CREDIT_COLUMNS = {Role.COMPOSER: "composer", Role.PERFORMER: "artist"}


def _rights(cell: str) -> str:
    if fold(cell) in Rights.values:
        return fold(cell)
    try:
        return Rights.CLEARED if cells.yes_or_no(cell) else Rights.WITHHELD
    except CellError:
        raise CellError(
            f"rights “{cell}” must be one of: {', '.join(Rights.values)}. "
            "A licence goes in a column named licence."
        ) from None


READERS: dict[str, Callable[[str], Any]] = {
    "title": tidy,
    "licence": tidy,
    "rights": _rights,
    "rights_until": cells.day,
    "attribution": str,
    "is_synthesised": cells.yes_or_no,
}


@dataclass
class TrackRow:
    """One track to import: a known one, by its hash, or else a file."""

    number: int
    where: str
    path: Path | None = None
    audio_hash: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # Artist, composer and genre.
    origin: Origin = field(default_factory=Origin)
    blanket: dict[str, Any] = field(default_factory=dict)  # What was stated for all rows.
    new_track: Track | None = None  # Set once its audio is stored, if it was unknown.

    def names(self, role: Role) -> list[str]:
        """Only a semicolon separates musicians, so AC/DC and Earth, Wind & Fire stay whole."""
        return split_list(self.texts.get(CREDIT_COLUMNS[role], ""))


def rows_of_folder(folder: Path) -> list[TrackRow]:
    if not (paths := audio_files(folder)):
        raise ExpectedError(f"{folder}: there are no audio files in this folder.")
    return [TrackRow(n, str(path.relative_to(folder)), path) for n, path in enumerate(paths, 1)]


def rows_of_sheet(
    name: str,
    data: bytes,
    find_file: Callable[[str], Path | str],
    progress: Progress,
    layout: Layout | None = None,
) -> list[TrackRow]:
    """`find_file` turns a file cell into a path to read, or into the hash of a known track."""
    sheet = parse_sheet(name, data, COLUMNS, REQUIRED, layout=layout)
    note_ignored(sheet, progress)
    known = set(Track.objects.values_list("audio_hash", flat=True))
    problems = Problems(name)
    rows = []
    for row in sheet.rows:
        with problems.at(row.number):
            found: Path | str = row.cells.get("audio_hash", "").lower()
            if found not in known:
                if "file" not in row.cells:
                    raise CellError("it names no file.")
                found = find_file(row.cells["file"])
            entry = TrackRow(
                row.number,
                f"{name}, row {row.number}: {row.cells.get('file', found)}",
                values=read_values(row, Track, READERS),
                texts={
                    c: tidy(row.cells[c]) for c in ("artist", "composer", "genre") if c in row.cells
                },
                origin=origin_of(row, sheet, Track),
            )
            if isinstance(found, Path):
                entry.path = found
            else:
                entry.audio_hash = found
            rows.append(entry)
    problems.raise_any()
    return rows
