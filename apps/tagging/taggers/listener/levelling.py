"""Bringing sound to one level and closing its gaps, so that neither volume nor padding is heard."""

from dataclasses import dataclass

import numpy as np

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.spectrogram import RATE, power_spectrogram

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
