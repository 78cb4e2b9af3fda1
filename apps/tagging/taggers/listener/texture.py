"""Descriptors of timbre and dynamics."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from apps.tagging.taggers.listener.loudness import LEVELLED_RMS, Levelled
from apps.tagging.taggers.listener.spectrogram import FRAME_RATE, FREQUENCIES_HZ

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
