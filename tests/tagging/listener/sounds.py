"""Synthetic sounds at the listener's rate."""

import numpy as np

from apps.tagging.taggers.listener.spectrogram import RATE


def sine(pitch_hz, duration_s):
    return np.sin(2 * np.pi * pitch_hz * np.arange(int(duration_s * RATE)) / RATE, dtype=float)


def chords(progression, note_s=0.5, duration_s=8):
    """Pluck chords of MIDI notes in turn."""
    decay = np.exp(-6 * np.linspace(0, 1, int(note_s * RATE)))
    played = [
        decay * sum(sine(440 * 2 ** ((note - 69) / 12), note_s) for note in chord)
        for chord in progression
    ]
    return np.resize(np.concatenate(played) / 5, duration_s * RATE).astype(np.float32)


MAJOR = np.array([[60, 64, 67], [65, 69, 72], [67, 71, 74], [60, 64, 67]])
MINOR = np.array([[60, 63, 67], [65, 68, 72], [67, 70, 74], [60, 63, 67]])
