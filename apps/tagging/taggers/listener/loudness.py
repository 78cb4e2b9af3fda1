"""Measuring loudness, and levelling sound so that neither volume nor padding changes its tags."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyval

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.spectrogram import (
    FRAME_RATE,
    FREQUENCIES_HZ,
    RATE,
    WINDOW,
    power_spectrogram,
)

BLOCK_FRAMES = round(0.4 * FRAME_RATE)
OFFSET_DB = -0.691
ABSOLUTE_GATE_LUFS = -70
RELATIVE_GATE_LU = -10
SPEAKERS = 2

# The standard's shelf and high-pass filters at 48 kHz, as numerator and denominator.
K_WEIGHTING: list[tuple[list[float], list[float]]] = [
    ([1.53512486, -2.69169619, 1.19839281], [1, -1.69065929, 0.73248077]),
    ([1, -2, 1], [1, -1.99004745, 0.99007225]),
]


def loudness_lufs(power: Floats) -> float:
    """Return the loudness of a mono (frame, frequency) spectrogram, as played on two speakers."""
    blocks = sliding_window_view(power @ _WEIGHTS, BLOCK_FRAMES).mean(axis=1) * SPEAKERS
    blocks = blocks[blocks > 10 ** ((ABSOLUTE_GATE_LUFS - OFFSET_DB) / 10)]
    if not blocks.size:
        return float(ABSOLUTE_GATE_LUFS)
    blocks = blocks[blocks > blocks.mean() * 10 ** (RELATIVE_GATE_LU / 10)]
    return float(OFFSET_DB + 10 * np.log10(blocks.mean()))


def _weights() -> Floats:
    """Return what turns a frame's power spectrum into its K-weighted mean square."""
    delay = np.exp(-2j * np.pi * FREQUENCIES_HZ / 48_000)
    response = np.prod([polyval(delay, b) / polyval(delay, a) for b, a in K_WEIGHTING], axis=0)
    hann_mean_square = 3 / 8
    return (2 * np.abs(response) ** 2 / (WINDOW**2 * hann_mean_square)).astype(np.float32)


_WEIGHTS = _weights()


LEVELLED_RMS = 0.1
GAP_SAMPLES = RATE  # Anything shorter is a rest, and belongs to the music.
GAP_DB = -50


@dataclass(frozen=True)
class Levelled:
    """Samples at RATE, their (frame, frequency) power, and the gain that both were given."""

    samples: Floats
    power: Floats
    gain_db: float


def without_gaps(samples: Floats) -> Floats:
    """Drop every second that lies far below the loudest one."""
    seconds = np.split(samples, range(GAP_SAMPLES, len(samples), GAP_SAMPLES))
    powers = np.array([second @ second / len(second) for second in seconds])
    heard = powers > powers.max() * 10 ** (GAP_DB / 10)
    return samples if heard.all() else samples[heard.repeat(GAP_SAMPLES)[: len(samples)]]


def level(samples: Floats) -> Levelled:
    """Remove any constant offset from samples that are not silent, and scale to LEVELLED_RMS."""
    samples = samples - samples.mean()
    gain = LEVELLED_RMS / np.sqrt(samples @ samples / len(samples))
    samples *= gain
    return Levelled(samples, power_spectrogram(samples), float(20 * np.log10(gain)))
