"""Descriptors of onsets and pulse."""

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.spectrogram import BANDS, FRAME_RATE, compress

TINY = 1e-4
COARSE_BANDS = 12


def describe_rhythm(mel: Floats) -> dict[str, float]:
    """Describe the (frame, band) mel power of levelled samples."""
    levels = np.ascontiguousarray(compress(mel, gain=100).T)
    onsets = _onset_strength(levels)
    is_peak = onsets == maximum_filter1d(onsets, _frames(0.11))
    is_onset = is_peak & (onsets > uniform_filter1d(onsets, _frames(0.5)) + 0.01)
    echoes = _autocorrelation(onsets - uniform_filter1d(onsets, _frames(1)))
    return {
        "flux": np.log(onsets.mean() + TINY),
        "accents": np.log((onsets.std() + TINY) / (onsets.mean() + TINY)),
        "onset rate": np.sqrt(is_onset.mean() * FRAME_RATE),
        "pulse": echoes[_frames(0.24) : _frames(2)].max(),
        "fast pulse": echoes[_frames(0.1) : _frames(0.32)].max(),
        "regularity": echoes[_frames(0.24) : _frames(4.8)].std(),
        "tempo": _tempo_octaves(echoes),
        **_modulation(levels),
    }


def _onset_strength(levels: Floats) -> Floats:
    """Return each frame's mean rise over the neighbouring bands' past, which ignores vibrato."""
    past = np.maximum(np.maximum(levels[:-2], levels[2:]), levels[1:-1])
    return np.maximum(levels[1:-1, 2:] - past[:, :-2], 0).mean(axis=0)


def _autocorrelation(x: Floats) -> Floats:
    spectrum = scipy.fft.rfft(x, scipy.fft.next_fast_len(2 * len(x), real=True))
    products = scipy.fft.irfft(np.abs(spectrum) ** 2)[: len(x)]
    return products / (products[0] + TINY)


def _tempo_octaves(echoes: Floats) -> float:
    """Return log2 of the beats a second, favouring those near two, at which people tap."""
    lags = np.arange(_frames(0.24), _frames(1.6))
    octaves = np.log2(FRAME_RATE / lags)
    return octaves[np.argmax(echoes[lags] * np.exp(-0.5 * (octaves - 1) ** 2))]


def _modulation(levels: Floats) -> dict[str, float]:
    """Say how strongly, and how fast, the levels of (band, frame) swing."""
    coarse = levels.reshape(COARSE_BANDS, BANDS // COARSE_BANDS, -1).mean(axis=1)
    coarse -= coarse.mean(axis=1, keepdims=True)
    size = scipy.fft.next_fast_len(coarse.shape[1], real=True)
    power = np.mean(np.abs(scipy.fft.rfft(coarse, size)) ** 2, axis=0) / size**2 + 1e-9
    rates_hz = scipy.fft.rfftfreq(size, 1 / FRAME_RATE)

    def between(low_hz: float, high_hz: float) -> np.ndarray:
        return (low_hz <= rates_hz) & (rates_hz < high_hz)

    felt = between(0.3, 12)
    return {
        "swell": np.log(power[between(0.1, 1)].sum()),
        "beat": np.log(power[between(1, 4)].sum()),
        "flutter": np.log(power[between(4, 16)].sum()),
        "speed": np.average(np.log2(rates_hz[felt]), weights=power[felt]),
    }


def _frames(duration_s: float) -> int:
    return round(duration_s * FRAME_RATE)
