"""Analysing each audio file once, and reading the stored vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from apps.catalog.models import Sound, Track
from apps.core.storage import media
from apps.jobs.chunks import ChunkedWork, spread
from apps.jobs.progress import Progress
from apps.tagging.autotag.parallel import analyse_files, thread_count
from apps.tagging.autotag.taggers import open_tagger
from apps.tagging.models import StoredAnalysis
from apps.tagging.taggers.base import Analysis, Floats, Tagger

UNREADABLE = ""
VECTOR_TYPE = np.dtype("<f4")
TRACKS_PER_THREAD = 16  # In a chunk, which so takes a second or two.
READ_AT_ONCE = 500


@dataclass(frozen=True)
class Analyses(ChunkedWork):
    """One tagger's analyses, by the current version of its extractor."""

    name: str
    tagger: Tagger

    @classmethod
    def open(cls, **arguments: Any) -> Self:
        return cls(arguments["name"], open_tagger(arguments["name"], Progress()))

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
        waiting = tracks.filter(~_has(self.readable))
        if not (track_ids := list(waiting.order_by("pk").values_list("pk", flat=True))):
            return True
        any_is_new = waiting.filter(~_has(self.stored)).exists()
        analysed_before = progress.counts["analysed"]
        size = TRACKS_PER_THREAD * thread_count()
        spread(self, track_ids, progress, stage="Analysing tracks", size=size, name=self.name)
        if progress.counts["analysed"] > analysed_before:
            self._forget_older_versions()
            return True
        return not any_is_new and tracks.filter(_has(self.readable)).exists()

    def do(self, items: list[int], progress: Progress) -> None:
        """Analyse the tracks with these ids."""
        tracks = Track.objects.filter(pk__in=items).order_by("pk")
        waiting = list(tracks.values_list("audio_hash", "audio", "file_name"))
        results = analyse_files(self.tagger, [media.local_path(audio) for _, audio, _ in waiting])
        analysed, unreadable = [], []
        for (audio_hash, _, file_name), result in zip(waiting, results, strict=True):
            if isinstance(result, Analysis):
                progress.count("analysed")
                progress.count("not music", int(result.sound != Sound.MUSIC))
                analysed.append(self._row(audio_hash, result))
            else:
                progress.count("unreadable")
                progress.error(f"{file_name}: {result}.")
                unreadable.append(self._row(audio_hash))
        _save(analysed)
        # Another worker that had the same tracks may have been able to read them.
        StoredAnalysis.objects.bulk_create(unreadable, ignore_conflicts=True)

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
