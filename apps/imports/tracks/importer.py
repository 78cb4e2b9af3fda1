"""Importing tracks. A track is its sound, under any name and with any tags."""

import os
import unicodedata
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from apps.catalog import licences, lookup
from apps.catalog.audio.metadata import SUFFIXES
from apps.catalog.models import Musician, Rights, Track
from apps.core.batches import batches
from apps.core.exceptions import ExpectedError
from apps.core.names import some_of
from apps.core.sheets import CellError, Layout, Problems, read_file
from apps.curation.history.staged_imports import StagedImport, import_whole
from apps.imports.audio_batches import Fault, open_bundle
from apps.imports.changes import Change, report, stage_updates
from apps.imports.credits import LEARNT_FIELDS
from apps.imports.origins import compare_origins
from apps.imports.restrictions import superseded
from apps.imports.tracks.audio import read_audio
from apps.imports.tracks.credits import CreditChanges
from apps.imports.tracks.genres import GenreChanges
from apps.imports.tracks.rows import TrackRow, rows_of_folder, rows_of_sheet
from apps.jobs.progress import Progress

NO_AUDIO = "There are no audio files to import."
RIGHTS = {"licence", "rights", "rights_until"}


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
            rows, faults = cleanup.enter_context(open_bundle([path], progress))
            if faults or not rows:
                raise ExpectedError("\n".join(p for f in faults for p in f.problems) or NO_AUDIO)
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
    mended: Mapping[int, Path | None] | None = None,
    licence: str = "",
    cleared: bool = False,
    author_id: int | None = None,
) -> list[Fault]:
    """Import uploaded audio, zips and sheets, and say what became of each file.

    Return the faulty sheets. Any of them may mean to withhold any file, so while there is one,
    the audio is imported but nothing is cleared.
    """
    with open_bundle(files, progress, mended) as (rows, faults):
        for fault in faults:
            for problem in fault.problems:
                progress.error(problem)
        if not rows:
            raise ExpectedError(NO_AUDIO)
        if faults:
            _grant_nothing(rows)
        else:
            _state_rights(rows, licence, cleared)
        name = files[0].name + (f" and {len(files) - 1} more" if files[1:] else "")
        changes = _import(name, rows, progress, author_id, overwrite=False, dry_run=False)
    where = {row.audio_hash: row.where for row in reversed(rows)}
    for change in changes:
        outcome = "already here" if change.outcome == "unchanged" else change.outcome
        progress.note(f"{where[change.item.audio_hash]}: {outcome}, as “{change.item}”.")
    return faults


def _grant_nothing(rows: list[TrackRow]) -> None:
    for row in rows:
        if row.values.get("rights") != Rights.WITHHELD:
            row.values = {name: value for name, value in row.values.items() if name not in RIGHTS}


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


def _repeats_commons(row: TrackRow, track: Track) -> bool:
    """Whether an export from before 0.3.0 would bring back the licence that Commons misstated."""
    return (
        track.licence == licences.WORK_ONLY
        and row.values.get("licence") == "Public domain"
        and "Public domain. From Wikimedia Commons" in row.values.get("attribution", "")
    )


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
        playable = read_audio(rows, progress, dry_run=dry_run)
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


def _without_repeats(rows: list[TrackRow], progress: Progress) -> list[TrackRow]:
    first: dict[str, TrackRow] = {}
    for row in rows:
        if (earlier := first.setdefault(row.audio_hash, row)) is not row:
            progress.note(f"{row.where} is passed over: it is the same audio as {earlier.where}.")
            progress.count("repeated")
            earlier.is_mended |= row.is_mended
            if row.values.get("rights") == Rights.WITHHELD:  # Whichever row came first.
                earlier.values["rights"] = Rights.WITHHELD
    return list(first.values())


def _save(
    name: str,
    all_rows: list[TrackRow],
    progress: Progress,
    author_id: int | None,
    *,
    overwrite: bool,
    dry_run: bool,
) -> list[Change[Track]]:
    progress.begin("Saving tracks")

    def stage(record: StagedImport) -> tuple[list[Change[Track]], list[Change[Musician]]]:
        problems, changes = Problems(name), []
        _follow_latecomers(all_rows)
        rows = _without_repeats(all_rows, progress)
        compare_origins((row.origin for row in rows), Track, author_id)
        hashes = [row.audio_hash for row in rows]
        stored = Track.objects.select_related("genre").in_bulk(hashes, field_name="audio_hash")
        credits, genres = CreditChanges(rows), GenreChanges()
        renamings = credits.rename_musicians(rows, stored)
        newer = superseded(record, Track, ((r.audio_hash, r.values, r.origin) for r in rows))
        for row in rows:
            with problems.at(row.number):
                if (track := stored.get(row.audio_hash, row.new_track)) is None:
                    raise CellError("its track was deleted during the import. Import it again.")
                change = Change(row.number, track, overwrite, row.origin, newer.get(track.pk, ()))
                if row.is_mended:
                    change.changed.append("audio")
                values = _blanket_for(row, change) | row.values
                if _repeats_commons(row, track):
                    del values["licence"], values["attribution"]
                    change.guarded.append("licence")
                change.merge(values | genres.merge(track, row, change))
                track.licence_is_open = licences.is_open(track.licence)
                credits.merge(track, row, change)
                changes.append(change)
        problems.raise_any()
        if not dry_run:
            _stage(record, changes, renamings, credits, genres)
        return changes, renamings

    changes, renamings = import_whole(name, progress, author_id, stage, dry_run=dry_run)
    report(changes, progress)
    _note_claims([change.item for change in changes if change.is_new], progress)
    progress.count("musicians renamed", len(renamings))
    for renaming in renamings:
        progress.note(f"The musician “{renaming.before['name']}” is renamed “{renaming.item}”.")
    return changes


def _note_claims(tracks: list[Track], progress: Progress) -> None:
    claiming = [track for track in tracks if track.claimed_licence]
    if waiting := [track for track in claiming if not track.licence]:
        progress.note(f"These files claim a licence, which you can confirm: {some_of(waiting)}.")
        progress.link("Licences to confirm", "admin:catalog_track_changelist", claim="unconfirmed")
    if doubtful := [
        f"{track} ({track.claimed_licence})"
        for track in claiming
        if track.is_cleared and not licences.is_open(track.claimed_licence)
    ]:
        progress.note(f"Cleared as you said, but their files claim less: {some_of(doubtful)}.")


def _follow_latecomers(rows: list[TrackRow]) -> None:
    """Another way in may have added the same sound, with other tags, since the audio was read."""
    sounds = list({row.new_track.sound_hash for row in rows if row.new_track})
    stored: dict[str, str] = {}
    for part in batches(sounds, 900):
        stored.update(
            Track.objects.filter(sound_hash__in=part).values_list("sound_hash", "audio_hash")
        )
    for row in rows:
        if row.new_track and (audio_hash := stored.get(row.new_track.sound_hash)):
            row.audio_hash = audio_hash
            row.new_track.discard_audio()


def _stage(
    record: StagedImport,
    changes: list[Change[Track]],
    renamings: list[Change[Musician]],
    credits: CreditChanges,
    genres: GenreChanges,
) -> None:
    main = [(c.item, c.item.genre) for c in changes if "genre" in c.before and c.item.genre]
    taken = [*(genre for _, genre in main), *(other.genre for other in genres.added)]
    record.add([*{genre.key: genre for genre in taken if genre.pk is None}.values()])
    for track, genre in main:
        track.genre = genre  # A new one has only just got its id.
    record.add(credits.new_musicians())
    record.add([change.item for change in changes if change.is_new])
    parts = credits.snapshots()
    for track_id, part in genres.snapshots().items():
        parts[track_id] = parts.get(track_id, {}) | part
    stage_updates(record, changes, parts, derived=["licence_is_open"])
    record.update(list(credits.musicians.learnt), LEARNT_FIELDS)
    stage_updates(record, renamings)
    credits.stage(record.staging)
    genres.stage(record.staging)
