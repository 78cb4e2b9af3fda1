"""Turning texts into vectors, with paraphrase-multilingual-MiniLM-L12-v2 (Apache-2.0)."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apps.core.batches import batches
from apps.core.exceptions import Cancelled, ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.places.mapped_network import MappedNetwork

FOLDER = "paraphrase-multilingual-MiniLM-L12-v2"
REPOSITORY = f"sentence-transformers/{FOLDER}"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
TOKENIZER = "sentencepiece.bpe.model"
WEIGHTS = "model.safetensors"
FILES = (TOKENIZER, WEIGHTS)

DIMENSIONS = 384
START, END, UNKNOWN = 0, 2, 3  # Token ids.
MAX_TOKENS = 128  # The length that the model was trained on.
BATCH_TOKENS = 256  # Enough to share the reading of the weights, and few enough to stay in cache.
VERSION = f"{REVISION}/int8/{MAX_TOKENS}"


def is_installed(model_dir: Path) -> bool:
    return all((model_dir / FOLDER / name).is_file() for name in FILES)


def fetch(model_dir: Path, progress: Progress) -> None:
    """Download the model, unless it is there."""
    if is_installed(model_dir):
        return
    from huggingface_hub import hf_hub_download

    folder = model_dir / FOLDER
    progress.note(f"Downloading the text model {REPOSITORY} (480 MB) into {folder}, this once.")
    try:
        for name in progress.over("Downloading the text model", FILES):
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder)
    except Cancelled:
        raise
    except Exception as error:  # The hub's errors and its HTTP client's share no narrower base.
        raise ExpectedError(
            f"Without the text model, no tags are suggested for places, and only a word list "
            f"recognises places of remembrance. Try again when this machine can reach "
            f"huggingface.co, or copy {TOKENIZER} and {WEIGHTS} from "
            f"https://huggingface.co/{REPOSITORY} into {folder}. The download said: {error}"
        ) from error


def _built(weights: Path) -> Callable[[NDArray[np.integer]], NDArray[np.float32]]:
    from apps.tagging.places.network import Network  # Here, since ONNX Runtime is large.

    return Network(weights)


class Encoder:
    """The mapped network gives nearly the same vectors, more slowly and in far less memory."""

    def __init__(self, model_dir: Path, *, is_mapped: bool = False) -> None:
        from sentencepiece import SentencePieceProcessor

        folder = model_dir / FOLDER
        try:
            self._network = (MappedNetwork if is_mapped else _built)(folder / WEIGHTS)
            self._pieces = SentencePieceProcessor(str(folder / TOKENIZER))
        except Exception as error:  # These libraries raise plain exceptions.
            raise ExpectedError(
                f"The text model is damaged. Delete {folder}, and it is downloaded again. ({error})"
            ) from error

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text, which does not depend on the other texts.

        Texts of one length go through the network together, so none is padded.
        """
        ids = [self._ids(text) for text in texts]
        by_length = defaultdict(list)
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for length, alike in by_length.items():
            for rows in batches(alike, BATCH_TOKENS // length):
                vectors[rows] = self._network(np.array([ids[row] for row in rows]))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _ids(self, text: str) -> list[int]:
        """The network numbers SentencePiece's pieces one higher, and its unknown piece 0 apart."""
        pieces = self._pieces.encode(text)[: MAX_TOKENS - 2]
        return [START, *(piece + 1 if piece else UNKNOWN for piece in pieces), END]
