"""Keeping each text's vector, so that nothing is encoded twice."""

import hashlib
from collections.abc import Sequence

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from apps.jobs.batches import batches
from apps.jobs.progress import Progress
from apps.tagging.models import TextVector
from apps.tagging.places import encoder

STORED_AS = "<f2"
BATCH_SIZE = 500


def refresh_vectors(texts: Sequence[str], progress: Progress) -> NDArray[np.float16]:
    """Return a vector for each of the distinct texts, and forget those of all other texts."""
    keys = [_key(text) for text in texts]
    stored = dict(TextVector.objects.values_list("key", "vector"))

    if new := [(key, text) for key, text in zip(keys, texts, strict=True) if key not in stored]:
        encoder.fetch(settings.MODEL_DIR, progress)
        encode = encoder.Encoder(settings.MODEL_DIR).encode
        progress.begin("Reading about places", len(new))
        for part in batches(new, BATCH_SIZE):  # A run that is cut short keeps its batches.
            batch = []
            for key, text in part:
                stored[key] = encode(text).astype(STORED_AS).tobytes()
                batch.append(TextVector(key=key, vector=stored[key]))
                progress.advance()
            TextVector.objects.bulk_create(batch, ignore_conflicts=True)

    unused = list(stored.keys() - keys)
    for unused_keys in batches(unused, BATCH_SIZE):
        TextVector.objects.filter(key__in=unused_keys).delete()

    joined = b"".join(stored[key] for key in keys)
    return np.frombuffer(joined, STORED_AS).reshape(len(keys), encoder.DIMENSIONS)


def _key(text: str) -> str:
    return hashlib.blake2b(f"{encoder.VERSION}\n{text}".encode(), digest_size=16).hexdigest()
