"""Importing tracks. A track is its audio: the same bytes are one track, under any name."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from apps.catalog import licences, lookup
from apps.catalog.audio.decoding import UnreadableAudioError
from apps.catalog.audio.folders import SUFFIXES
from apps.catalog.audio.probing import content_hash, probe
from apps.catalog.audio.storing import new_track
from apps.catalog.models import Credit, Genre, Musician, Rights, Role, Track
from apps.catalog.saving import save_all
from apps.catalog.sheets import CellError, Layout, Problems, read_file
from apps.catalog.signals import announce, tracks_changed
from apps.curation.history.imports import importing
from apps.curation.sheets.bundles import rows_of_bundle
from apps.curation.sheets.changes import Change, check_length, report, watch
from apps.curation.sheets.credits import Musicians
from apps.curation.sheets.origins import compare_origins
from apps.curation.sheets.track_rows import CREDIT_COLUMNS, TrackRow, rows_of_folder, rows_of_sheet
from apps.jobs.batches import batches
from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress


def import_tracks(
    path: Path,
    progress: Progress,
    *,
    licence: str = "",
    cleared: bool = False,
    overwrite: bool = False,
    dry_run: bool = False,
    author_id: int | None = None,
) -> list[Change[Track]]:
    """Import a folder, a zip, one audio file, or a sheet that names files on this machine.

    A file that does not play is reported and the rest go on. A faulty row stops everything.
    """
    with ExitStack() as cleanup:
        if path.is_dir():
            rows = rows_of_folder(path)
        elif path.suffix.lower() == ".zip":
            rows = cleanup.enter_context(rows_of_bundle([path], progress))
        elif path.suffix.lower() in SUFFIXES:
            rows = [TrackRow(1, str(path), path)]
        else:
            rows = rows_of_sheet(path.name, read_file(path), partial(_beside, path), progress)
        _state_rights(rows, licence, cleared)
        return _import(path.name, rows, progress, author_id, overwrite=overwrite, dry_run=dry_run)


def import_upload(
    files: list[Path],
    progress: Progress,
    *,
    licence: str = "",
    cleared: bool = False,
    author_id: int | None = None,
) -> None:
    """Import uploaded audio, zips and sheets, and say what became of each file."""
    with rows_of_bundle(files, progress) as rows:
        _state_rights(rows, licence, cleared)
        name = files[0].name + (f" and {len(files) - 1} more" if files[1:] else "")
        changes = _import(name, rows, progress, author_id, overwrite=False, dry_run=False)
    where = {row.audio_hash: row.where for row in reversed(rows)}
    for change in changes:
        outcome = "already here" if change.outcome == "unchanged" else change.outcome
        progress.note(f"{where[change.item.audio_hash]}: {outcome}, as “{change.item}”.")


def _state_rights(rows: list[TrackRow], licence: str, cleared: bool) -> None:
    stated: dict[str, Any] = {"licence": licence.strip(), "rights": cleared and Rights.CLEARED}
    for row in rows:
        row.blanket = {n: value for n, value in stated.items() if value and n not in row.values}


def _blanket_for(row: TrackRow, change: Change[Track]) -> dict[str, Any]:
    """What is stated for a whole import fills gaps, and yields to what was said of one track."""
    track, values = change.item, dict(row.blanket)
    if change.is_new:
        return values
    licence = row.values.get("licence") or values.get("licence")
    stands = bool(track.licence) and track.licence != licence and not change.overwrite
    if stands and values.pop("licence", None):
        change.guarded.append("licence")
    is_barred = track.rights == Rights.WITHHELD or (stands and not track.licence_is_open)
    if is_barred and values.pop("rights", track.rights) != track.rights:
        change.guarded.append("rights")
    return values


def _import(
    name: str,
    rows: list[TrackRow],
    progress: Progress,
    author_id: int | None,
    *,
    overwrite: bool,
    dry_run: bool,
) -> list[Change[Track]]:
    try:
        playable = _read_audio(rows, progress, dry_run=dry_run)
        return _save(name, playable, progress, author_id, overwrite=overwrite, dry_run=dry_run)
    except BaseException:
        for track in filter(None, (row.new_track for row in rows)):
            track.discard_audio()
        raise


def update_tracks(
    name: str,
    data: bytes,
    progress: Progress,
    *,
    overwrite: bool = False,
    layout: Layout | None = None,
    dry_run: bool = False,
    author_id: int | None = None,
) -> list[Change[Track]]:
    """Update stored tracks from an uploaded sheet, which may not name files on the server."""
    find, hashes = lookup.tracks(), dict(Track.objects.values_list("pk", "audio_hash"))
    rows = rows_of_sheet(name, data, lambda cell: hashes[find(cell)], progress, layout)
    return _save(name, rows, progress, author_id, overwrite=overwrite, dry_run=dry_run)


def _beside(sheet: Path, cell: str) -> Path:
    """Find a row's file, even if the sheet was typed on Windows or the files came from a Mac."""
    for spelling in (cell, cell.replace("\\", "/")):
        for form in ("NFC", "NFD"):
            if os.path.isfile(path := sheet.parent / unicodedata.normalize(form, spelling)):  # noqa: PTH113
                return path
    raise CellError(f"there is no file “{cell}” (looked from {sheet.parent}).")


def _read_audio(rows: list[TrackRow], progress: Progress, *, dry_run: bool) -> list[TrackRow]:
    """Hash each file and store the unknown ones. Return the rows whose audio plays."""
    known = set(Track.objects.values_list("audio_hash", flat=True))

    def read(row: TrackRow) -> str | None:
        if row.path is None:
            return None
        try:
            row.audio_hash = content_hash(row.path)
            if row.audio_hash not in known:
                file = probe(row.path, row.audio_hash)
                row.new_track = new_track(file, store=not dry_run)
                # A file's own tags fill what the sheet leaves empty, once: they never undo a sheet.
                row.texts = file.tags | row.texts
        except UnreadableAudioError as error:
            return f"{row.where}: {error}."
        return None

    playable = []
    progress.begin("Reading audio", len(rows))
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for row, failure in zip(rows, pool.map(read, rows), strict=True):
            progress.advance()
            if failure:
                progress.error(failure)
                progress.count("unreadable")
            else:
                playable.append(row)
    finally:
        pool.shutdown(cancel_futures=True)  # An import that is stopped reads no further files.
    if rows and not playable:
        raise ExpectedError(f"None of the {len(rows):,} files could be read.")
    return playable


def _without_repeats(rows: list[TrackRow], progress: Progress) -> list[TrackRow]:
    first: dict[str, TrackRow] = {}
    for row in rows:
        if (earlier := first.setdefault(row.audio_hash, row)) is not row:
            progress.note(f"{row.where} is passed over: it is the same audio as {earlier.where}.")
            progress.count("repeated")
    return list(first.values())


def _save(
    name: str,
    rows: list[TrackRow],
    progress: Progress,
    author_id: int | None,
    *,
    overwrite: bool,
    dry_run: bool,
) -> list[Change[Track]]:
    rows = _without_repeats(rows, progress)
    progress.begin("Saving tracks")
    problems = Problems(name)
    changes = []
    with importing(name, progress, author_id, dry_run=dry_run) as record:
        compare_origins((row.origin for row in rows), Track, author_id)
        hashes = [row.audio_hash for row in rows]
        stored = Track.objects.select_related("genre").in_bulk(hashes, field_name="audio_hash")
        genre_named = _planned_genres()
        credits = CreditChanges()
        for row in rows:
            with problems.at(row.number):
                if (track := stored.get(row.audio_hash, row.new_track)) is None:
                    raise CellError("its track was deleted during the import. Import it again.")
                change = Change(row.number, track, overwrite, row.origin)
                values = _blanket_for(row, change) | row.values
                if genre := row.texts.get("genre"):
                    values["genre"] = genre_named(genre)
                change.merge(values)
                track.licence_is_open = licences.is_open(track.licence)
                credits.merge(track, row, change)
                changes.append(change)
        problems.raise_any()
        changed = [change.item for change in changes if change.outcome != "unchanged"]
        if changed and not dry_run:
            watch(record, changes)
            _save_new_genres(changed)
            save_all(Track, changed)
            credits.save()
            announce(tracks_changed)
    report(changes, progress)
    return changes


def _planned_genres() -> Callable[[str], Genre]:
    """Find genres, and leave a new one unsaved until a track has taken it."""
    known = {genre.key: genre for genre in Genre.objects.all()}

    def named(name: str) -> Genre:
        check_length(Genre, "name", name)
        return known.setdefault((genre := Genre(name=name)).key, genre)

    return named


def _save_new_genres(tracks: list[Track]) -> None:
    for track in tracks:
        if track.genre and track.genre_id is None:
            if track.genre.pk is None:
                track.genre.save()
            track.genre_id = track.genre.pk


class CreditChanges:
    """A filled artist or composer cell replaces the track's credits in that role."""

    def __init__(self) -> None:
        self.musicians = Musicians()
        self.stored: dict[tuple[int, str], dict[int, int]] = defaultdict(dict)
        fields = ("pk", "track", "role", "musician")
        for credit_id, track_id, role, musician_id in Credit.objects.values_list(*fields):
            self.stored[track_id, role][musician_id] = credit_id
        self.added: list[Credit] = []
        self.removed_ids: list[int] = []

    def merge(self, track: Track, row: TrackRow, change: Change[Track]) -> None:
        for role in Role:
            stored = self.stored.get((track.pk, role), {})
            named = (self.musicians.named(name, stored) for name in row.names(role))
            musicians = list({id(musician): musician for musician in named}.values())
            may_write = change.allows if musicians else change.empties
            if [m.pk for m in musicians] != [*stored] and may_write(
                "credits", CREDIT_COLUMNS[role]
            ):
                self.removed_ids += stored.values()
                self.added += [Credit(track=track, musician=m, role=role) for m in musicians]

    def save(self) -> None:
        musicians = {id(credit.musician): credit.musician for credit in self.added}.values()
        claimed = [musician for musician in musicians if musician.pk is None or musician.is_demo]
        for musician in claimed:
            musician.is_demo = False
        save_all(Musician, claimed)
        for ids in batches(self.removed_ids, 900):
            Credit.objects.filter(pk__in=ids).delete()
        Credit.objects.bulk_create(self.added)
