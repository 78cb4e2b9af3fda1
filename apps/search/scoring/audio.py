"""The similarity of two tracks' sound, from the angle between the tagger's vectors.

    similarity = ((1 + cosine) / 2) ** 4

The power changes no order. It puts the values on the scale of the words' measure, with which they
are blended: unrelated recordings get about 0.1, and two by one musician about 0.5. Nothing here
depends on the rest of the catalogue, so a pair's figure stays as it is when tracks are added.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from apps.search.scoring.postings import Scores

Vector = NDArray[np.float32]


def audio_similarity(one: Vector, other: Vector) -> float:
    return float(_from_cosine(_cosines(_unit(one)[None], _unit(other)))[0])


class AudioIndex:
    """Compares one vector with every track's."""

    def __init__(self, size: int, vectors: Mapping[int, Vector]) -> None:
        self.width = max(map(len, vectors.values()), default=0)
        self.is_known = np.zeros(size, bool)
        directions = np.zeros((size, self.width), np.float32)
        for row, vector in vectors.items():
            self.is_known[row], directions[row] = True, vector
        self._directions = _unit(directions)

    def compare(self, vector: Vector) -> Scores:
        """Return each row's `audio_similarity`, or 0 where it has no vector."""
        return _from_cosine(_cosines(self._directions, _unit(vector))) * self.is_known


def _unit(vectors: Vector) -> Vector:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 0)


def _cosines(directions: Vector, direction: Vector) -> Scores:
    # Unlike a matrix product, this takes one core, and gives a row the same value wherever it lies.
    return np.einsum("ri,i->r", directions, direction).clip(-1, 1).astype(np.float64)


def _from_cosine(cosines: Scores) -> Scores:
    return np.square(np.square((1 + cosines) / 2))
