"""The text model's network for a few words at a time, in a process that has little memory.

`network.py` is faster, but takes seconds and hundreds of MB to build. This one keeps nothing: it
reads each weight from the mapped file as it comes to it, and all processes share those pages.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

LAYERS, HEADS, WIDTH = 12, 12, 384
EPSILON = 1e-12

Floats = NDArray[np.float32]


class MappedNetwork:
    def __init__(self, path: Path) -> None:
        file = safe_open(path, "numpy")
        self._tensor = file.get_tensor
        self._words = file.get_slice("embeddings.word_embeddings.weight")

    def __call__(self, ids: NDArray[np.integer]) -> Floats:
        """Turn (text, token) ids into the mean of each text's token vectors, as (text, WIDTH)."""
        x = np.stack([[self._words[row : row + 1][0] for row in text] for text in ids.tolist()])
        x += self._tensor("embeddings.position_embeddings.weight")[: ids.shape[1]]
        x += self._tensor("embeddings.token_type_embeddings.weight")[0]
        x = self._normalised(x, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            x = self._output(x, self._attended(x, layer), f"{layer}.attention.output")
            hidden = _gelu(self._linear(x, f"{layer}.intermediate.dense"))
            x = self._output(x, hidden, f"{layer}.output")
        return x.mean(axis=1)

    def _attended(self, x: Floats, layer: str) -> Floats:
        query, key, value = (
            self._linear(x, f"{layer}.attention.self.{part}").reshape(*x.shape[:2], HEADS, -1)
            for part in ("query", "key", "value")
        )
        scores = np.einsum("bqhd,bkhd->bhqk", query, key) / (WIDTH / HEADS) ** 0.5
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        weights /= weights.sum(axis=-1, keepdims=True)
        return np.einsum("bhqk,bkhd->bqhd", weights, value).reshape(x.shape)

    def _output(self, skipped: Floats, x: Floats, name: str) -> Floats:
        return self._normalised(skipped + self._linear(x, f"{name}.dense"), name)

    def _linear(self, x: Floats, name: str) -> Floats:
        products = np.tensordot(x, self._tensor(f"{name}.weight").T, axes=1)
        return products + self._tensor(f"{name}.bias")

    def _normalised(self, x: Floats, name: str) -> Floats:
        x = (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + EPSILON)
        scale, bias = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return x * scale + bias


def _gelu(x: Floats) -> Floats:
    """By the usual approximation, since numpy has no error function."""
    return x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))
