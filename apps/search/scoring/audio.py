"""The similarity of two tracks' sound, from the angle between the tagger's vectors.

    similarity = ((1 + cosine) / 2) ** 4

The power changes no order. It puts the values on the scale of the words' measure, with which they
are blended: unrelated recordings get about 0.1, and two by one musician about 0.5. Nothing here
depends on the rest of the catalogue, so a pair's figure stays as it is when tracks are added.
"""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from apps.core.arrays import Arrays
from apps.core.batches import batches
from apps.search.scoring.postings import Scores

Vector = NDArray[np.float32]


def audio_similarity(one: Vector, other: Vector) -> float:
    return float(_from_cosine(_cosines(_unit(one)[None], _unit(other)))[0])


class AudioIndex:
    """Compares one vector with every track's."""

    def __init__(self, arrays: Arrays) -> None:
        self.ids, self._directions = arrays["ids"], arrays["directions"]
        self.width = self._directions.shape[1]

    @staticmethod
    def pack(tracks: Iterable[tuple[int, Vector]]) -> Arrays:
        """Lay out the ids of distinct tracks, and their vectors, which are equally long."""
        ids, numbers = array("q"), array("f")
        for batch in batches(tracks):
            ids.extend(track_id for track_id, _ in batch)
            numbers.frombytes(_unit(np.array([vector for _, vector in batch], "f")).tobytes())
        directions = np.asarray(numbers).reshape(len(ids), -1 if ids else 0)
        return {"ids": np.asarray(ids), "directions": directions}

    def compare(self, vector: Vector) -> Scores:
        """Return each row's `audio_similarity`."""
        return _from_cosine(_cosines(self._directions, _unit(vector)))


def _unit(vectors: Vector) -> Vector:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 0)


def _cosines(directions: Vector, direction: Vector) -> Scores:
    # Unlike a matrix product, this takes one core, and gives a row the same value wherever it lies.
    return np.einsum("ri,i->r", directions, direction).clip(-1, 1).astype(np.float64)


def _from_cosine(cosines: Scores) -> Scores:
    return np.square(np.square((1 + cosines) / 2))
