"""From samples to the cent spectrum and MFCCs. Every result is (band, frame).

The filter banks are built here because importing librosa's compiles code for many seconds.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, sparse
from scipy.ndimage import uniform_filter1d

from apps.tagging.taggers.base import Floats

RATE_HZ = 22_050
WINDOW = 2048
HOP = 512
BINS = WINDOW // 2 + 1

CENT_BANDS = 92  # A semitone each, up to the Nyquist frequency.
LOWEST_HZ = 53.4
MEL_BANDS = 40
COEFFICIENTS = 20
FLOOR = 1e-4  # About the rounding noise of 16-bit audio, so digital silence is no outlier.
LEVEL_FRAMES = 201  # Loudness is evened out over about five seconds.
FRAMES_AT_ONCE = 120  # Few enough for their spectra to stay in the processor's cache.


def spectra(samples: Floats) -> tuple[Floats, Floats]:
    """Return the cent spectrum, in dB above its running mean, and the MFCCs."""
    frames = sliding_window_view(samples, WINDOW)[::HOP]
    cents = np.empty((CENT_BANDS, len(frames)), np.float32)
    mels = np.empty((MEL_BANDS, len(frames)), np.float32)
    for start in range(0, len(frames), FRAMES_AT_ONCE):
        part = slice(start, start + FRAMES_AT_ONCE)
        magnitudes = np.abs(fft.rfft((frames[part] * _hann()).T, axis=0))
        cents[:, part] = _cent_bank() @ magnitudes
        mels[:, part] = _mel_bank() @ np.square(magnitudes)
    cents_db = 20 * np.log10(cents + FLOOR)
    cents_db -= uniform_filter1d(cents_db.mean(axis=0), LEVEL_FRAMES)
    mfccs = fft.dct(10 * np.log10(mels + FLOOR**2), axis=0, norm="ortho")[:COEFFICIENTS]
    return cents_db, mfccs


@cache
def _hann() -> Floats:
    return np.hanning(WINDOW + 1)[:-1].astype(np.float32)


@cache
def _cent_bank() -> sparse.csr_array:
    """Each band sums the bins of its semitone. One narrower than a bin takes the nearest."""
    edges = np.rint(LOWEST_HZ * 2 ** (np.arange(CENT_BANDS + 1) / 12) * WINDOW / RATE_HZ)
    first = np.minimum(edges[:-1], BINS - 1)[:, None]
    end = np.maximum(edges[1:, None], first + 1)
    bins = np.arange(BINS)
    return sparse.csr_array((first <= bins) & (bins < end), dtype=np.float32)


@cache
def _mel_bank() -> sparse.csr_array:
    """Overlapping triangles, evenly spaced in log(1 + f / 700 Hz)."""
    mels = np.log1p(fft.rfftfreq(WINDOW, 1 / RATE_HZ) / 700)
    positions = mels / mels[-1] * (MEL_BANDS + 1)
    peaks = np.arange(1, MEL_BANDS + 1)[:, None]
    return sparse.csr_array(np.maximum(1 - np.abs(positions - peaks), 0), dtype=np.float32)
