"""Analysing each audio file once, and reading the stored vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from apps.catalog.models import Sound, Track
from apps.core.storage import media
from apps.jobs.progress import Progress
from apps.tagging.autotag.parallel import analyse_files
from apps.tagging.models import StoredAnalysis
from apps.tagging.taggers.base import Analysis, Floats, Tagger

UNREADABLE = ""
VECTOR_TYPE = np.dtype("<f4")
SAVED_AT_ONCE = 25
READ_AT_ONCE = 500


@dataclass(frozen=True)
class Analyses:
    """One tagger's analyses, by the current version of its extractor."""

    name: str
    tagger: Tagger

    @property
    def stored(self) -> QuerySet[StoredAnalysis]:
        return StoredAnalysis.objects.filter(extractor=self.tagger.extractor)

    @property
    def readable(self) -> QuerySet[StoredAnalysis]:
        return self.stored.exclude(sound=UNREADABLE)

    def music(self) -> QuerySet[Track]:
        """Return the tracks that have a vector, in an order that no import decides."""
        analysed = _has(self.stored.filter(sound=Sound.MUSIC))
        return Track.objects.music().filter(analysed).order_by("audio_hash")

    def among(self, audio_hashes: Sequence[str]) -> list[str]:
        """Return those of a few thousand hashes that are still in `music`."""
        tracks = self.music().filter(audio_hash__in=audio_hashes)
        return list(tracks.values_list("audio_hash", flat=True))

    def complete(self, tracks: QuerySet[Track], progress: Progress) -> bool:
        """Analyse the tracks that need it, and return False if every new one failed.

        A file that failed is tried again on each run, but is no longer new: it does not fail
        every job until somebody removes it.
        """
        waiting = list(
            tracks.filter(~_has(self.readable))
            .order_by("pk")
            .values_list("audio_hash", "audio", "file_name")
        )
        if not waiting:
            return True
        failed_before = set(
            self.stored.filter(sound=UNREADABLE).values_list("audio_hash", flat=True)
        )
        progress.begin("Analysing tracks", len(waiting))
        files = [media.local_path(audio) for _, audio, _ in waiting]
        batch: list[StoredAnalysis] = []
        successes = 0
        results = analyse_files(self.tagger, files)
        for (audio_hash, _, file_name), result in zip(waiting, results, strict=True):
            if isinstance(result, Analysis):
                successes += 1
                progress.count("analysed")
                progress.count("not music", int(result.sound != Sound.MUSIC))
                batch.append(self._row(audio_hash, result))
            else:
                progress.count("unreadable")
                progress.error(f"{file_name}: {result}.")
                if audio_hash not in failed_before:
                    batch.append(self._row(audio_hash))
            progress.advance()
            if len(batch) == SAVED_AT_ONCE:
                _save(batch)
                batch = []
        _save(batch)
        if successes:
            self._forget_older_versions()
            return True
        any_is_readable = tracks.filter(_has(self.readable)).exists()
        return any_is_readable and all(audio_hash in failed_before for audio_hash, *_ in waiting)

    def vector_bytes(self) -> int:
        vector = self.stored.filter(sound=Sound.MUSIC).values_list("vector", flat=True).first()
        return len(vector or b"")

    def vectors(self, audio_hashes: Sequence[str]) -> Floats:
        """Return (track, feature) vectors for some of the tracks in `music`."""
        width = self.vector_bytes() // VECTOR_TYPE.itemsize
        vectors = np.empty((len(audio_hashes), width), np.float32)
        for start in range(0, len(audio_hashes), READ_AT_ONCE):
            part = audio_hashes[start : start + READ_AT_ONCE]
            found = dict(
                self.stored.filter(audio_hash__in=part).values_list("audio_hash", "vector")
            )
            for row, audio_hash in enumerate(part, start):
                vectors[row] = np.frombuffer(found[audio_hash] or b"", VECTOR_TYPE)
        return vectors

    def _row(self, audio_hash: str, analysis: Analysis | None = None) -> StoredAnalysis:
        row = StoredAnalysis(audio_hash=audio_hash, tagger=self.name)
        row.extractor = self.tagger.extractor
        if analysis:
            row.sound, row.genre = analysis.sound, analysis.genre or ""
            row.loudness_lufs, row.voice = analysis.loudness_lufs, analysis.voice or ""
            if analysis.vector is not None:
                row.vector = analysis.vector.astype(VECTOR_TYPE).tobytes()
        return row

    def _forget_older_versions(self) -> None:
        ours = StoredAnalysis.objects.filter(tagger=self.name)
        ours.exclude(extractor=self.tagger.extractor).delete()


def _has(analyses: QuerySet[StoredAnalysis]) -> Exists:
    return Exists(analyses.filter(audio_hash=OuterRef("audio_hash")))


def _save(batch: list[StoredAnalysis]) -> None:
    StoredAnalysis.objects.bulk_create(
        batch,
        update_conflicts=True,
        unique_fields=["audio_hash", "extractor"],
        update_fields=["sound", "loudness_lufs", "genre", "voice", "vector"],
    )
