"""Turning a text into a vector, with all-MiniLM-L6-v2 (Apache-2.0) on ONNX Runtime."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FOLDER = "all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
NETWORK = "onnx/model_quantized.onnx"
FILES = (TOKENIZER, NETWORK)

DIMENSIONS = 384
MAX_TOKENS = 128  # The length that the model was trained on.
VERSION = f"{REVISION}/{NETWORK}/{MAX_TOKENS}"


def is_installed(model_dir: Path) -> bool:
    return all((model_dir / FOLDER / name).is_file() for name in FILES)


def fetch(model_dir: Path, progress: Progress) -> None:
    """Download the model, unless it is there."""
    if is_installed(model_dir):
        return
    from huggingface_hub import hf_hub_download

    folder = model_dir / FOLDER
    progress.note(f"Downloading the text model {REPOSITORY} (24 MB) into {folder}, this once.")
    try:
        for name in progress.over("Downloading the text model", FILES):
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder)
    except Exception as error:  # The hub's errors and its HTTP client's share no narrower base.
        raise ExpectedError(
            f"Tags cannot be suggested for places without the text model. Try again when this "
            f"machine can reach huggingface.co, or copy {TOKENIZER} and {NETWORK} from "
            f"https://huggingface.co/{REPOSITORY} into {folder}. The download said: {error}"
        ) from error


class Encoder:
    def __init__(self, model_dir: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        folder = model_dir / FOLDER
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # One short text is too little work to share.
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._session = onnxruntime.InferenceSession(
                folder / NETWORK, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Both libraries raise plain exceptions.
            raise ExpectedError(
                f"The text model is damaged. Delete {folder}, and it is downloaded again. ({error})"
            ) from error
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    def encode(self, text: str) -> NDArray[np.float32]:
        """Return the mean of the text's token vectors, at unit length.

        Texts go one at a time because the network quantises each batch as a whole, which would
        make a text's vector depend on its neighbours.
        """
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)
