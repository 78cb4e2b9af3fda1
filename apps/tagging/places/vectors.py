"""Keeping each passage's vector, so that nothing is encoded twice."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from apps.core.batches import batches
from apps.jobs.progress import Progress
from apps.tagging.models import TextVector
from apps.tagging.places import encoder

STORED_AS = "<f2"


class VectorStore:
    """It loads the model when a text first needs it, and downloads it if it is missing."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.vectors: dict[str, NDArray[np.float16]] = {}

    def load(self, texts: Sequence[str]) -> None:
        """Add these texts to `vectors`."""
        if new := self._not_stored(texts):
            encode = self._encoder.encode
            self._progress.begin("Reading about places", len(new))
            for batch in batches(new):  # A run that is cut short keeps its batches.
                unread = self._not_stored(batch)  # Another job may be reading the same places.
                fresh = dict(zip(unread, encode(unread).astype(STORED_AS), strict=True))
                self._save(fresh)
                self._progress.advance(len(batch))

    def forget_others(self) -> None:
        """Delete every vector that was not loaded, and so all those of another model."""
        unused = set(TextVector.objects.values_list("key", flat=True)) - set(
            map(_key, self.vectors)
        )
        for keys in batches(unused):
            TextVector.objects.filter(key__in=keys).delete()

    def _not_stored(self, texts: Iterable[str]) -> list[str]:
        """Load the vectors that are stored, and return the other texts."""
        text_of = {_key(text): text for text in texts if text not in self.vectors}
        for keys in batches(list(text_of)):
            for key, vector in TextVector.objects.filter(key__in=keys).values_list("key", "vector"):
                self.vectors[text_of.pop(key)] = np.frombuffer(vector, STORED_AS)
        return list(text_of.values())

    def _save(self, fresh: Mapping[str, NDArray[np.float16]]) -> None:
        self.vectors |= fresh
        rows = [TextVector(key=_key(text), vector=row.tobytes()) for text, row in fresh.items()]
        TextVector.objects.bulk_create(rows, ignore_conflicts=True)

    @cached_property
    def _encoder(self) -> encoder.Encoder:
        encoder.fetch(settings.MODEL_DIR, self._progress)
        return encoder.Encoder(settings.MODEL_DIR)


def _key(text: str) -> str:
    return hashlib.blake2b(f"{encoder.VERSION}\n{text}".encode(), digest_size=16).hexdigest()
