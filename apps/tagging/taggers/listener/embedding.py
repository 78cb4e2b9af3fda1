"""From sound to a vector: what two pretrained networks hear, and perceptual descriptors."""

import math
from collections.abc import Mapping

import numpy as np

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.checkpoint import Checkpoint
from apps.tagging.taggers.listener.descriptors import (
    describe_harmony,
    describe_rhythm,
    describe_texture,
)
from apps.tagging.taggers.listener.loudness import Levelled
from apps.tagging.taggers.listener.network import PATCH_FRAMES, Network
from apps.tagging.taggers.listener.spectrogram import compress, mel_spectrogram
from apps.tagging.taggers.listener_vector import LOGITS, pack

# The networks cost more than all the rest, so they hear only eight snippets of half a patch each.
# These are their places, as fractions of the excerpt, two to a patch. Each network hears every
# quarter, and at other moments than its fellow, which tells more than their hearing the same ones.
SNIPPET_CENTRES = {
    "MSD_musicnn": np.array([[1, 9], [5, 13]]) / 16,
    "MTT_musicnn": np.array([[3, 11], [7, 15]]) / 16,
}
SNIPPET_FRAMES = math.ceil(PATCH_FRAMES / 2)


class Embedder:
    """Holds no state between calls, so threads can share one."""

    # Change it along with the vector or the prior, as stored vectors and models rest on both.
    VERSION = "musicnn-2"

    def __init__(self, checkpoints: Mapping[str, bytes]) -> None:
        self._networks = {
            name: Network(Checkpoint.from_bytes(checkpoints[name])) for name in SNIPPET_CENTRES
        }

    def embed(self, sound: Levelled) -> Floats:
        """Return the vector of at least three seconds of sound."""
        mel = mel_spectrogram(sound.power)
        logits = [
            network.logits(_patches(mel, SNIPPET_CENTRES[name])).mean(axis=0)
            for name, network in self._networks.items()
        ]
        return pack(
            dict(zip(LOGITS, np.concatenate(logits), strict=True))
            | describe_texture(sound)
            | describe_rhythm(mel)
            | describe_harmony(sound.samples)
        )


def _patches(mel: Floats, centres: np.ndarray) -> Floats:
    """Splice the snippets around (patch, snippet) centres into (patch, frame, band)."""
    starts = (centres * len(mel) - SNIPPET_FRAMES / 2).clip(0, len(mel) - SNIPPET_FRAMES)
    frames = starts.astype(int)[..., None] + np.arange(SNIPPET_FRAMES)
    return compress(mel[frames.reshape(len(centres), -1)[:, :PATCH_FRAMES]])
