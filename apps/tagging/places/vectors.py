"""Keeping each passage's vector, so that nothing is encoded twice."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from apps.core.batches import batches
from apps.jobs.chunks import ChunkedWork, spread
from apps.jobs.progress import Progress
from apps.tagging.models import TextVector
from apps.tagging.places import encoder

STORED_AS = "<f2"
TEXTS_IN_CHUNK = 250


class VectorStore(ChunkedWork):
    """It loads the model when a text first needs it, and downloads it if it is missing."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.vectors: dict[str, NDArray[np.float16]] = {}

    @classmethod
    def open(cls, **arguments: Any) -> Self:
        encoder.fetch(settings.MODEL_DIR, progress := Progress())
        return cls(progress)

    def load(self, texts: Sequence[str]) -> None:
        """Add these texts to `vectors`."""
        if new := self._not_stored(texts):
            encoder.fetch(settings.MODEL_DIR, self._progress)
            spread(self, new, self._progress, stage="Reading about places", size=TEXTS_IN_CHUNK)
            self.do(new, self._progress)  # It loads what other workers have stored.

    def do(self, items: list[str], progress: Progress) -> None:
        """Load these texts' vectors, and make those that nobody has stored meanwhile."""
        if unread := self._not_stored(items):
            vectors = self._encoder.encode(unread).astype(STORED_AS)
            self._save(dict(zip(unread, vectors, strict=True)))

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
        rows.sort(key=lambda row: row.key)  # Two workers with the same texts must not deadlock.
        TextVector.objects.bulk_create(rows, ignore_conflicts=True)

    @cached_property
    def _encoder(self) -> encoder.Encoder:
        return encoder.Encoder(settings.MODEL_DIR)


def _key(text: str) -> str:
    return hashlib.blake2b(f"{encoder.VERSION}\n{text}".encode(), digest_size=16).hexdigest()
