"""Integrated loudness after ITU-R BS.1770, taken from the spectrogram that is there anyway."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyval

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.spectrogram import FRAME_RATE, FREQUENCIES_HZ, WINDOW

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
