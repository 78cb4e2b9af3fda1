"""What the rest of the product asks of an auto-tagger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Sound = Literal["music", "speech", "silence", "short"]
Voice = Literal["voice", "instrumental"]

PAPER_NEEDS_LABELS = (
    "The paper's tagger learns from people's tags, and there are too few: it needs tracks of your "
    "own, some with a word and some without. Import judgements with import_tags or tag some "
    "tracks, or run plain autotag, which needs no labels."
)


@dataclass(frozen=True)
class Analysis:
    """What one pass over a file found. Only music has a vector, and only music gets tags."""

    sound: Sound
    vector: Floats | None = None
    loudness_lufs: float | None = None
    genre: str | None = None  # One of the paper's nine, where the tagger can tell.
    voice: Voice | None = None  # Likewise.


@dataclass(frozen=True)
class Labels:
    """What people said of some items. Both arrays are (item, word).

    `shares` is the share of taggers who chose the word, or 1 or 0 for a curator's decision.
    `weights` is the number of taggers behind each share; where it is 0, nothing is known.
    """

    words: Sequence[str]
    shares: Floats
    weights: Floats


class Model(Protocol):
    @property
    def words(self) -> Sequence[str]:
        """The words that it can predict, which may be fewer than it was given."""

    @property
    def threshold(self) -> float:
        """A word is in a track's predicted profile from this probability up."""

    def predict(self, vectors: Floats) -> Floats:
        """Return (track, word) probabilities. A row depends on its own vector alone."""

    def to_arrays(self) -> Mapping[str, np.ndarray]:
        """Return all of its state, as arrays that `numpy.savez` stores without pickle."""


class Tagger(Protocol):
    @property
    def extractor(self) -> str:
        """The name and version of what `analyse` computes, stored beside each vector."""

    def analyse(self, path: Path) -> Analysis:
        """Analyse a file on one core; several threads may call this at once.

        Raises UnreadableAudioError.
        """

    def fit(self, vectors: Floats, labels: Labels) -> Model:
        """Learn from (track, feature) vectors. Their order does not change the model.

        Raises ExpectedError if the tagger cannot work with so few labels.
        """

    def load(self, arrays: Mapping[str, np.ndarray]) -> Model:
        """Rebuild a model from its `to_arrays`. Raises KeyError or ValueError for other arrays."""
