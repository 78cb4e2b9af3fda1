"""Finding the track that each row's file is, and storing the audio that is new or was lost."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.files import can_mend, is_intact, mend, new_track
from apps.catalog.audio.identity import CUT_SHORT, identify, track_of, unidentified
from apps.catalog.audio.metadata import AudioFile, content_hash, probe
from apps.catalog.audio.packets import begins_with
from apps.catalog.models import Sound, Track
from apps.core.exceptions import ExpectedError
from apps.core.names import some_of
from apps.core.sheets import CellError
from apps.core.storage.integrity import checksum_in
from apps.imports.credits import Genres, Musicians
from apps.imports.tracks.rows import TrackRow
from apps.jobs.progress import Progress

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Recording:
    """The fullest file that an import has of one sound, and the rows that have that sound."""

    file: AudioFile
    track: Track | None
    rows: list[TrackRow] = field(default_factory=list)


def read_audio(rows: list[TrackRow], progress: Progress, *, dry_run: bool) -> list[TrackRow]:
    """Give each row its track's hash, or a new track. Return the rows whose audio plays."""
    if files := _unknown_files([row for row in rows if row.path], progress):
        identify(unidentified(), progress)
        recordings = _recordings(files)
        _store(recordings, progress, dry_run=dry_run)
        _take_tags([found for found in recordings if found.rows[0].new_track], progress)
    playable = [row for row in rows if row.audio_hash]
    if rows and not playable:
        raise ExpectedError(f"None of the {len(rows):,} files could be read.")
    return playable


def _unknown_files(rows: list[TrackRow], progress: Progress) -> list[tuple[TrackRow, AudioFile]]:
    """Only hash the files that are stored already, byte for byte. Probe and return the others."""
    columns = ("audio_hash", "audio", "playable_audio", "sound")
    known = {checksum_in(row.audio): row for row in Track.objects.values_list(*columns, named=True)}

    def read(row: TrackRow) -> AudioFile | None:
        assert row.path
        stored = known.get(file_hash := content_hash(row.path))
        if (
            stored
            and stored.sound != Sound.CUT_SHORT
            and is_intact(stored.audio, stored.playable_audio, row.path, file_hash)
        ):
            row.audio_hash = stored.audio_hash
            return None
        return probe(row.path, file_hash)

    files = []
    for row, file in zip(rows, _in_threads("Reading audio", read, rows, progress), strict=True):
        if isinstance(file, UnreadableAudioError):
            _report_unreadable(row, file, progress)
        elif file:
            files.append((row, file))
    return files


def _recordings(files: list[tuple[TrackRow, AudioFile]]) -> list[Recording]:
    """Whole files come first, so that a part joins its whole, whichever was listed first."""

    def incompleteness(pair: tuple[TrackRow, AudioFile]) -> tuple[bool, float]:
        signal = pair[1].signal
        return signal.is_cut_short, -signal.duration_s * signal.is_cut_short

    by_opening: dict[str, list[Recording]] = defaultdict(list)
    for row, file in sorted(files, key=incompleteness):
        track, alike = track_of(file), by_opening[file.signal.opening_hash]
        if not (found := next((r for r in alike if _belongs(file, track, r)), None)):
            alike.append(found := Recording(file, track))
        found.track = found.track or track  # One with lost audio is known only by its first file.
        found.rows.append(row)
    return [recording for alike in by_opening.values() for recording in alike]


def _belongs(file: AudioFile, track: Track | None, recording: Recording) -> bool:
    if track and recording.track:
        return track == recording.track
    return file.signal.hash == recording.file.signal.hash or (
        file.signal.is_cut_short and begins_with(recording.file.path, file.path)
    )


def _store(recordings: list[Recording], progress: Progress, *, dry_run: bool) -> None:
    def store(found: Recording) -> Track | None:
        if found.track and not can_mend(found.track, found.file):
            return None
        # Set at once, so that an import that is stopped can clear its files away.
        found.rows[0].new_track = new_track(found.file, store=not dry_run)
        return found.rows[0].new_track

    mended, retagged = [], []
    results = _in_threads("Storing audio", store, recordings, progress)
    for found, stored in zip(recordings, results, strict=True):
        file, track, where = found.file, found.track, found.rows[0].where
        if isinstance(stored, UnreadableAudioError):
            for row in found.rows:
                _report_unreadable(row, stored, progress)
            continue
        for row in found.rows:
            row.audio_hash = track.audio_hash if track else file.hash
            row.new_track = None if track else stored
            row.is_mended = bool(track and stored)
        if track and stored:
            mended.append(track)
            if not dry_run:
                mend(track, file, stored)
        elif track and track.sound_hash == file.signal.hash and track.audio_hash != file.hash:
            retagged.append(f"{where} is “{track}”")
        if file.signal.is_cut_short and (kept := stored or track):
            if kept.sound == Sound.CUT_SHORT:
                progress.error(f"{where}: {CUT_SHORT}.")
            else:
                progress.note(f"{where} is cut short, and “{kept}” stays as it is.")
    if mended:
        progress.note(f"These files mend audio that was lost or incomplete: {some_of(mended)}.")
    if retagged:
        progress.note(
            f"Only the tags differ, and are not read again: {some_of(retagged)}. "
            "To change a track's title or musicians, edit it or import a sheet."
        )


def _take_tags(recordings: list[Recording], progress: Progress) -> None:
    """A new track's own tags fill what its sheet leaves empty. A faulty one stops nothing."""
    musicians, genres = Musicians(), Genres()
    checks: dict[str, Callable[[str], object]] = {
        "artist": musicians.credited,
        "composer": musicians.credited,
        "genre": genres.listed,
    }
    for found in recordings:
        tags, first = {}, found.rows[0]
        for name, check in checks.items():
            try:
                if text := getattr(found.file.tags, name):
                    check(text)
                    tags[name] = text
            except CellError as error:
                if name not in first.texts:
                    progress.error(f"{first.where}: its {name} is left out, as {error}")
        if found.file.tags.is_artist_guessed and "composer" in first.texts:
            tags.pop("artist", None)
        for row in found.rows:
            if "artist" not in row.texts:
                row.artist_ids = found.file.tags.artist_ids
            row.texts = tags | row.texts


def _in_threads(
    stage: str, work: Callable[[T], R], items: Sequence[T], progress: Progress
) -> list[R | UnreadableAudioError]:
    def attempt(item: T) -> R | UnreadableAudioError:
        try:
            return work(item)
        except UnreadableAudioError as error:
            return error

    results = []
    progress.begin(stage, len(items))
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for result in pool.map(attempt, items):
            results.append(result)
            progress.advance()
    finally:
        pool.shutdown(cancel_futures=True)  # An import that is stopped reads no further files.
    return results


def _report_unreadable(row: TrackRow, error: UnreadableAudioError, progress: Progress) -> None:
    progress.error(f"{row.where}: {error}.")
    progress.count("unreadable")
