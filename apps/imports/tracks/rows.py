"""Reading what a sheet, or a folder, says about tracks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from apps.catalog import cells, spellings
from apps.catalog.audio.metadata import audio_files, display_name
from apps.catalog.models import Credit, Rights, Role, Track
from apps.catalog.playback import Voice
from apps.core.exceptions import ExpectedError
from apps.core.names import fold, tidy
from apps.core.sheets import CellError, Layout, Problems, parse_sheet
from apps.imports import stamps
from apps.imports.changes import note_ignored, note_unread, read_leniently, read_values
from apps.imports.credits import Genres, Musicians
from apps.imports.origins import Origin, origin_of, restore_keys
from apps.jobs.progress import Progress

COLUMNS = {
    "file": ["file name", "file path", "path", "audio"],
    "title": ["name"],
    "artist": ["artists", "performer", "performers"],
    "composer": ["composers"],
    "genre": ["genres"],
    "album": ["album title"],
    "year": ["release year"],
    "isrc": [],
    "musicbrainz_id": ["mbid", "musicbrainz recording id", "musicbrainz trackid"],
    "licence": ["license"],
    "rights": ["cleared"],
    "rights_until": ["rights expire", "expires"],
    "attribution": [],
    "is_synthesised": ["synthesised", "synthesized"],
    "voice": [],
    "audio_hash": [],
    "id": [],
    "duration_s": [],  # Exports carry this and the next three, for reading only.
    "profile": [],
    "suggested_voice": [],
    "claimed_licence": [],
    stamps.COLUMN: [],
}
REQUIRED = [["file", "audio_hash"]]
TEXT_COLUMNS = ["artist", "composer", "genre"]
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


# A fault in one of these only leaves its field as it is.
DESCRIPTIVE: dict[str, Callable[[str], Any]] = {
    "album": tidy,
    "year": spellings.year,
    "isrc": spellings.isrc,
    "musicbrainz_id": spellings.musicbrainz_id,
}
READERS: dict[str, Callable[[str], Any]] = {
    "title": tidy,
    "licence": tidy,
    "rights": _rights,
    "rights_until": cells.day,
    "attribution": str,
    "is_synthesised": cells.yes_or_no,
    "voice": partial(cells.choice, Voice),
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
    artist_ids: tuple[str, ...] = ()  # At MusicBrainz, if the artists are from the file's tags.
    origin: Origin = field(default_factory=Origin)
    blanket: dict[str, Any] = field(default_factory=dict)  # What was stated for all rows.
    new_track: Track | None = None  # Set once its audio is stored, if it was unknown.
    is_mended: bool = False  # Its file restored or completed a stored track's audio.

    def credit_cell(self, role: Role) -> str:
        return self.texts.get(CREDIT_COLUMNS[role], "")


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
    problems = Problems(name)
    sheet = parse_sheet(name, data, COLUMNS, REQUIRED, layout=layout, gathered=problems)
    note_ignored(sheet, progress)
    restore_keys(sheet, Track)
    known = set(Track.objects.values_list("audio_hash", flat=True))
    musicians, genres = cache(Musicians), cache(Genres)
    rows = []
    unread: list[str] = []
    for row in sheet.rows:
        audio_hash, file = row.cells.get("audio_hash", "").lower(), row.cells.get("file")
        entry = TrackRow(row.number, f"{name}, row {row.number}: {file or audio_hash}")
        entry.texts = {c: tidy(row.cells[c]) for c in TEXT_COLUMNS if c in row.cells}
        # Each part is read by itself, so that one fault in a row does not hide the next.
        with problems.at(row.number):
            if audio_hash not in known and not file:
                raise CellError("it names no file.")
            found = find_file(file) if file and audio_hash not in known else audio_hash
            if isinstance(found, Path):
                entry.path = found
            else:
                entry.audio_hash = found
        for column in filter(row.cells.__contains__, READERS):
            with problems.at(row.number):
                entry.values |= read_values(row, Track, {column: READERS[column]})
        entry.values |= read_leniently(row, Track, DESCRIPTIVE, unread)
        with problems.at(row.number):
            genres().listed(entry.texts.get("genre", ""))
        with problems.at(row.number):
            if entry.path:
                _check_credits(entry, entry.path, musicians())
        if day := entry.values.get("rights_until"):
            row.cells["rights_until"] = str(day)  # A spreadsheet's own spelling is no edit.
        with problems.at(row.number):
            entry.origin = origin_of(row, sheet, Track)
        rows.append(entry)
    problems.raise_any()
    note_unread(sheet, unread, progress)
    return rows


def _check_credits(row: TrackRow, path: Path, musicians: Musicians) -> None:
    """Find now what would stop the import only once all of its audio is stored."""
    for name in (name for role in Role for name in musicians.names_in(row.credit_cell(role))):
        try:
            musicians.named(name)
        except CellError:  # A stored track tells namesakes apart.
            credits = Credit.objects.filter(track__file_name=display_name(path))
            musicians.named(name, set(credits.values_list("musician", flat=True)))
