"""Perceptual descriptors of rhythm, harmony, timbre and dynamics.

None depends on the key or the tuning.
"""

import numpy as np
import scipy.fft
from scipy.linalg import circulant
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import entr

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.loudness import LEVELLED_RMS, Levelled
from apps.tagging.taggers.listener.spectrogram import (
    BANDS,
    FRAME_RATE,
    FREQUENCIES_HZ,
    RATE,
    compress,
    magnitudes,
)

ONSET_FLOOR = 1e-4
COARSE_BANDS = 12


def describe_rhythm(mel: Floats) -> dict[str, float]:
    """Describe the (frame, band) mel power of levelled samples."""
    levels = np.ascontiguousarray(compress(mel, gain=100).T)
    onsets = _onset_strength(levels)
    is_peak = onsets == maximum_filter1d(onsets, _frames(0.11))
    is_onset = is_peak & (onsets > uniform_filter1d(onsets, _frames(0.5)) + 0.01)
    echoes = _autocorrelation(onsets - uniform_filter1d(onsets, _frames(1)))
    return {
        "flux": np.log(onsets.mean() + ONSET_FLOOR),
        "accents": np.log((onsets.std() + ONSET_FLOOR) / (onsets.mean() + ONSET_FLOOR)),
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
    return products / (products[0] + ONSET_FLOOR)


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


WINDOW = 4096
HOP = 2048
BINS = slice(round(90 * WINDOW / RATE), round(2100 * WINDOW / RATE))
MIDI_NOTES = 69 + 12 * np.log2(np.fft.rfftfreq(WINDOW, 1 / RATE)[BINS] / 440)
# Below this note, bins are too far apart to tell the tuning.
LOWEST_TUNING_NOTE = 64
CHORD_FRAMES = 4
PHRASE_FRAMES = 32
TINY = 1e-9

# Krumhansl and Kessler's ratings of how well each pitch class fits a key.
MAJOR_KEY = [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88]
MINOR_KEY = [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17]
MAJOR_TRIAD = [1.0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0]
MINOR_TRIAD = [1.0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0]
DIATONIC_SCALE = [1.0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1]
INTERVALS = ["semitones", "tones", "minor thirds", "major thirds", "fourths", "tritones"]


def describe_harmony(samples: Floats) -> dict[str, float]:
    """Describe at least a second of levelled samples at RATE."""
    spectra = magnitudes(samples, window=WINDOW, hop=HOP, bins=BINS)
    surroundings = uniform_filter1d(spectra, 21)
    partials = _partials(spectra, surroundings)
    salience = np.sqrt(partials * np.sqrt(partials))  # A gentle compression.
    totals = salience.sum(axis=0) + TINY

    # Each bin votes for the tuning, on a circle that is one semitone round.
    high = MIDI_NOTES > LOWEST_TUNING_NOTE
    tuning = np.average(np.exp(2j * np.pi * MIDI_NOTES[high]), weights=totals[high])
    notes = MIDI_NOTES - np.angle(tuning) / (2 * np.pi)
    distances = np.abs((notes[:, None] - np.arange(12) + 6) % 12 - 6)
    chroma = salience @ np.maximum(1 - distances, 0)
    return {
        "tonality": partials.sum() / (spectra.sum() + TINY),
        "contrast": np.log((surroundings + 0.01) / (spectra + 0.01)).mean(),
        "intonation": abs(tuning),
        "register": np.average(notes, weights=totals),
        **_describe_chroma(chroma),
    }


def _partials(spectra: Floats, surroundings: Floats) -> Floats:
    """Keep the height of each spectral peak above its surroundings, and zero elsewhere."""
    heights = np.maximum(spectra - surroundings, 0)
    heights[:, 1:] *= spectra[:, 1:] >= spectra[:, :-1]
    heights[:, :-1] *= spectra[:, :-1] >= spectra[:, 1:]
    return heights


def _describe_chroma(chroma: np.ndarray) -> dict[str, float]:
    moments = _standardised(chroma)
    chords = _standardised(uniform_filter1d(chroma, CHORD_FRAMES, axis=0))
    phrases = _standardised(uniform_filter1d(chroma, PHRASE_FRAMES, axis=0))
    whole = _standardised(chroma.sum(axis=0, keepdims=True))
    mode, key_clarity = _match(whole, MAJOR_KEY, MINOR_KEY)
    phrase_mode, phrase_clarity = _match(phrases, MAJOR_KEY, MINOR_KEY)
    chord_mode, chord_clarity = _match(chords, MAJOR_TRIAD, MINOR_TRIAD)
    return {
        "mode": mode,
        "phrase mode": phrase_mode,
        "chord mode": chord_mode,
        "key clarity": key_clarity,
        "phrase clarity": phrase_clarity,
        "chord clarity": chord_clarity,
        "note change": _change(moments, 1),
        "chord change": _change(chords, CHORD_FRAMES),
        "phrase change": _change(chords, min(24, len(chords) // 2)),
        "diatonic": _fit(whole, DIATONIC_SCALE).item(),
        "density": entr(chroma / (chroma.sum(axis=1, keepdims=True) + TINY)).sum(axis=1).mean(),
        **_intervals(moments, "chord"),
        **_intervals(whole, "scale"),
    }


def _intervals(profiles: np.ndarray, kind: str) -> dict[str, float]:
    """Say how much pitch classes at each interval go together."""
    together = profiles.T @ profiles / len(profiles)
    return {
        f"{kind} {name}": np.roll(together, semitones, axis=1).trace()
        for semitones, name in enumerate(INTERVALS, 1)
    }


def _match(profiles: np.ndarray, major: list[float], minor: list[float]) -> tuple[float, float]:
    """Return by how much major fits better than minor, and how well the better one fits."""
    as_major, as_minor = _fit(profiles, major), _fit(profiles, minor)
    return np.mean(as_major - as_minor), np.maximum(as_major, as_minor).mean()


def _fit(profiles: np.ndarray, template: list[float]) -> np.ndarray:
    """Return each profile's correlation with the template's best transposition."""
    return (profiles @ circulant(_standardised(np.array(template)))).max(axis=1)


def _change(profiles: np.ndarray, lag: int) -> float:
    return 1 - np.vdot(profiles[lag:], profiles[:-lag]) / (len(profiles) - lag)


def _standardised(x: np.ndarray) -> np.ndarray:
    """Centre and scale the last axis, so that dot products are correlations."""
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + TINY)


# The bins that even poor recordings fill, from 100 Hz to 6 kHz.
FULL_BINS = slice(3, 200)


def describe_texture(sound: Levelled) -> dict[str, float]:
    power = sound.power
    moments = np.stack([np.ones_like(FREQUENCIES_HZ), FREQUENCIES_HZ], 1, dtype=np.float32)
    magnitude, moment = (np.sqrt(power) @ moments).T
    centroid_octaves = np.log2((moment + 1) / (magnitude + 1e-3))

    energy = (power @ moments[:, 0]).astype(float) + 0.01
    level_db = 10 * np.log10(energy)
    slow_level_db = 10 * np.log10(uniform_filter1d(energy, int(FRAME_RATE)))
    steps_db = np.diff(level_db)

    # Statistics of the whole need only some of its frames and samples.
    spectra = power[::4, FULL_BINS] + 1e-6
    peak = np.quantile(np.abs(sound.samples[::16]), 0.999)
    return {
        "noisiness": np.log(spectra).mean() - np.log(spectra.mean(axis=1)).mean(),
        "crest": np.log(peak / LEVELLED_RMS + 0.01),
        "brightness": centroid_octaves.mean(),
        "brightness range": centroid_octaves.std(),
        "dynamics": np.log(slow_level_db.std() + 0.3),
        "articulation": np.log((level_db - slow_level_db).std() + 0.1),
        # Struck and plucked sounds rise faster than they fall.
        "attack": np.cbrt(np.mean(steps_db**3)) / (steps_db.std() + 1e-3),
    }
