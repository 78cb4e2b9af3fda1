"""Pictures of a track's sound. Its libraries load slowly, so views import it only when asked."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from apps.catalog.audio.decoder import UnreadableAudioError, frames, open_audio
from apps.catalog.audio.samples import read_excerpt
from apps.tagging.taggers.paper.features import extract
from apps.tagging.taggers.paper.spectra import RATE_HZ

BARS = 240
PATTERNS = {
    "spectral_pattern": "Frequency content",
    "delta_spectral_pattern": "Note onsets",
    "variance_delta_spectral_pattern": "How onsets vary",
    "logarithmic_fluctuation_pattern": "The beat, slow to fast",
    "correlation_pattern": "Bands that move together",
    "spectral_contrast_pattern": "Tonal against percussive",
}


@dataclass(frozen=True)
class Pattern:
    name: str
    meaning: str
    data_url: str


def waveform(path: Path) -> list[int]:
    """Return the level of each of `BARS` equal parts of the file, in percent of the loudest."""
    with open_audio(path) as container, np.errstate(all="ignore"):
        measured = [
            (frame.samples / frame.sample_rate, frame.to_ndarray().var(dtype=np.float64))
            for frame in frames(container)
        ]
    if not measured:
        raise UnreadableAudioError("none of its audio can be decoded")
    lengths_s, powers = np.nan_to_num(np.transpose(measured), posinf=0)
    times_s, energy = np.cumsum([0, *lengths_s]), np.cumsum([0, *(lengths_s * powers)])
    edges = np.interp(np.linspace(0, times_s[-1], BARS + 1), times_s, energy)
    levels = np.sqrt(np.diff(edges).clip(0))
    return np.rint(100 * levels / (levels.max() or 1)).astype(int).tolist()


def patterns(path: Path) -> list[Pattern]:
    """Return the paper's six block-level features, or none for silence or a brief file."""
    excerpt = read_excerpt(path)
    if excerpt.flaw:
        return []
    blocks = extract(excerpt.at(RATE_HZ)).blocks()
    return [
        Pattern(name.replace("_", " ").capitalize(), meaning, _heat_map(blocks[name]))
        for name, meaning in PATTERNS.items()
    ]


def _heat_map(values: NDArray[np.float32]) -> str:
    """Draw (band, column) values with the lowest band at the bottom, and brighter for more."""
    shades = 255 * (values - values.min()) / (np.ptp(values) or 1)
    grey = Image.fromarray(np.flipud(shades).astype(np.uint8))
    file = io.BytesIO()
    ImageOps.colorize(grey, black="#140b34", mid="#c23a75", white="#fcf3b0").save(file, "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
