"""From sound to a vector: what two pretrained networks hear, and perceptual descriptors."""

from collections.abc import Mapping

import numpy as np

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.checkpoint import Checkpoint
from apps.tagging.taggers.listener.features import LOGITS, pack
from apps.tagging.taggers.listener.harmony import describe_harmony
from apps.tagging.taggers.listener.levelling import Levelled
from apps.tagging.taggers.listener.network import PATCH_FRAMES, Network
from apps.tagging.taggers.listener.rhythm import describe_rhythm
from apps.tagging.taggers.listener.spectrogram import compress, mel_spectrogram
from apps.tagging.taggers.listener.texture import describe_texture

# Where each network listens, as fractions of the excerpt. Together they hear each of its quarters.
PATCH_CENTRES = {"MSD_musicnn": (1 / 8, 5 / 8), "MTT_musicnn": (3 / 8, 7 / 8)}


class Embedder:
    """Holds no state between calls, so threads can share one."""

    # Change it with anything that changes a vector: stored ones are then computed again.
    VERSION = "musicnn-1"

    def __init__(self, checkpoints: Mapping[str, bytes]) -> None:
        self._networks = {
            name: Network(Checkpoint.from_bytes(checkpoints[name])) for name in PATCH_CENTRES
        }

    def embed(self, sound: Levelled) -> Floats:
        """Return the vector of at least three seconds of sound."""
        mel = mel_spectrogram(sound.power)
        logits = [
            network.logits(_patches(mel, PATCH_CENTRES[name])).mean(axis=0)
            for name, network in self._networks.items()
        ]
        return pack(
            dict(zip(LOGITS, np.concatenate(logits), strict=True))
            | describe_texture(sound.power)
            | describe_rhythm(mel)
            | describe_harmony(sound.samples)
        )


def _patches(mel: Floats, centres: tuple[float, ...]) -> Floats:
    ideal = np.multiply(centres, len(mel)) - PATCH_FRAMES / 2
    starts = ideal.clip(0, len(mel) - PATCH_FRAMES).astype(int)
    return compress(mel[starts[:, None] + np.arange(PATCH_FRAMES)])
