"""Spectrograms as musicnn was trained on them, which the descriptors share."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from apps.tagging.taggers.base import Floats

RATE = 16_000
WINDOW = 512
HOP = 256
BANDS = 96
FRAME_RATE = RATE / HOP
FREQUENCIES_HZ = np.fft.rfftfreq(WINDOW, 1 / RATE)
# Blocks of this many samples stay in the cache, and their memory is used again.
CACHED_SAMPLES = 2**17


def magnitudes(samples: Floats, *, window: int, hop: int, bins: slice) -> Floats:
    """Return some bins of the (frame, frequency) spectra of Hann windows centred on every hop."""
    frames = sliding_window_view(np.pad(samples, window // 2), window)[::hop]
    hann = np.hanning(window + 1)[:-1].astype(np.float32)
    result = np.empty((len(frames), bins.stop - bins.start), np.float32)
    step = CACHED_SAMPLES // window
    for start in range(0, len(frames), step):
        block = slice(start, start + step)
        np.abs(scipy.fft.rfft(frames[block] * hann)[:, bins], out=result[block])
    return result


def power_spectrogram(samples: Floats) -> Floats:
    """Return the (frame, frequency) power of samples at RATE."""
    result = magnitudes(samples, window=WINDOW, hop=HOP, bins=slice(0, len(FREQUENCIES_HZ)))
    return np.square(result, out=result)


def mel_spectrogram(power: Floats) -> Floats:
    """Gather (frame, frequency) power into (frame, BANDS)."""
    return power @ _MEL_FILTERS


def compress(mel: Floats, *, gain: float = 10_000) -> Floats:
    """Return log10(gain * mel + 1)."""
    return np.log(gain * mel + 1) * np.float32(1 / np.log(10))


def _mel_filters() -> Floats:
    """Triangles of equal area on Slaney's scale: linear to 15 mels at 1 kHz, then logarithmic."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, BANDS + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    triangles = [
        np.interp(FREQUENCIES_HZ, corners, [0, 2 / (corners[2] - corners[0]), 0])
        for corners in sliding_window_view(edges_hz, 3)
    ]
    return np.stack(triangles, axis=1, dtype=np.float32)


_MEL_FILTERS = _mel_filters()
