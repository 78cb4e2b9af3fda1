"""The text model the plain way: one text at a time, in float32, by numpy."""

import numpy as np
from safetensors import safe_open
from scipy.special import erf, softmax
from sentencepiece import SentencePieceProcessor

from apps.tagging.places.encoder import FOLDER, MAX_TOKENS, TOKENIZER, WEIGHTS

HEADS, LAYERS = 12, 12


class PlainEncoder:
    def __init__(self, model_dir):
        self.pieces = SentencePieceProcessor(str(model_dir / FOLDER / TOKENIZER))
        file = safe_open(model_dir / FOLDER / WEIGHTS, "numpy")
        table = "embeddings.word_embeddings.weight"
        self.words = file.get_slice(table)
        self.tensors = {name: file.get_tensor(name) for name in set(file.keys()) - {table}}

    def encode(self, text):
        pieces = self.pieces.encode(text)[: MAX_TOKENS - 2]
        ids = [0, *(piece + 1 if piece else 3 for piece in pieces), 2]
        x = np.concatenate([self.words[row : row + 1] for row in ids])
        x += self.tensors["embeddings.position_embeddings.weight"][: len(ids)]
        x = self.norm(x + self.tensors["embeddings.token_type_embeddings.weight"][0], "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            q, k, v = (
                self.linear(x, f"{layer}.attention.self.{part}")
                .reshape(len(ids), HEADS, -1)
                .swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            attended = (softmax(q @ k.mT / q.shape[2] ** 0.5, axis=2) @ v).swapaxes(0, 1)
            x += self.linear(attended.reshape(x.shape), f"{layer}.attention.output.dense")
            x = self.norm(x, f"{layer}.attention.output")
            hidden = self.linear(x, f"{layer}.intermediate.dense")
            x += self.linear(hidden * (1 + erf(hidden / 2**0.5)) / 2, f"{layer}.output.dense")
            x = self.norm(x, f"{layer}.output")
        mean = x.mean(axis=0)
        return mean / np.linalg.norm(mean)

    def linear(self, x, name):
        return x @ self.tensors[f"{name}.weight"].T + self.tensors[f"{name}.bias"]

    def norm(self, x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * self.tensors[f"{name}.LayerNorm.weight"] + self.tensors[f"{name}.LayerNorm.bias"]
