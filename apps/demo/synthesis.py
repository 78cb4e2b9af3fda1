"""From a piece to a clip: each part on its instrument, mixed, and heard in a hall."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import butter, oaconvolve, sosfilt

from apps.demo.contents import Piece
from apps.demo.scores import Note, read_notes, shifted
from apps.demo.soundfont import Samples, SoundFont

RATE = 24_000  # The soundfont's own samples hold little that a higher rate would keep.
MIN_LENGTH_S = 30
MAX_LENGTH_S = 36
FADE_S = 3
REVERBERATION_S = 1.6
PEAK = 0.85
RMS = 0.11

# General MIDI programs.
PROGRAMS = {
    "piano": 0,
    "organ": 19,
    "lute": 24,
    "violin": 40,
    "viola": 41,
    "cello": 42,
    "harp": 46,
    "strings": 48,
    "choir": 52,
    "trumpet": 56,
    "oboe": 68,
    "bassoon": 70,
    "clarinet": 71,
    "flute": 73,
}
LEFT_TO_RING = {"harp", "lute"}
RING_S = 0.6


def load_soundfont() -> SoundFont:
    return SoundFont(Path(str(files("pretty_midi") / "TimGM6mb.sf2")), RATE)


def write_clip(piece: Piece, font: SoundFont, path: Path) -> None:
    soundfile.write(path, render(piece, font), RATE)


def render(piece: Piece, font: SoundFont) -> Samples:
    """Return the piece's opening in mono. The same piece always gives the same samples."""
    random = np.random.default_rng(0)
    notes = _repeated(read_notes(piece, MAX_LENGTH_S), 60 / piece.crotchets_per_minute)
    length_s = min(max(note.end_s for note in notes) + 1, MAX_LENGTH_S)
    mix = np.zeros(round(length_s * RATE), np.float32)
    for note in notes:
        instrument = piece.instruments[min(note.part, len(piece.instruments) - 1)]
        held_s = note.end_s - note.start_s + RING_S * (instrument in LEFT_TO_RING)
        sound = font.play(PROGRAMS[instrument], note.pitch, held_s)
        # No player is exact, and the tune stands a little out from the rest.
        gain = (0.25 + note.level) * random.uniform(0.88, 1.12) * (1.3 if note.part == 0 else 1)
        window = mix[round((note.start_s + random.uniform(0, 0.012)) * RATE) :][: len(sound)]
        window += gain * sound[: len(window)] / _loudness(font, PROGRAMS[instrument], note.pitch)

    clip = oaconvolve(mix, _hall(random))[: len(mix)]
    clip[-FADE_S * RATE :] *= np.linspace(1, 0, FADE_S * RATE)
    return clip * min(PEAK / np.abs(clip).max(), RMS / clip.std())


def _repeated(notes: Sequence[Note], rest_s: float) -> list[Note]:
    """Play a short piece again, until it fills a clip."""
    period_s = max(note.end_s for note in notes) + rest_s
    times = math.ceil((MIN_LENGTH_S + rest_s) / period_s)
    return [shifted(note, time * period_s) for time in range(times) for note in notes]


@cache
def _loudness(font: SoundFont, program: int, pitch: int) -> float:
    """The samples were recorded at every level, so each note is scaled to one."""
    return float(font.play(program, pitch, 0.3).std())


def _hall(random: np.random.Generator) -> Samples:
    """Return an impulse response: the direct sound, then dull noise that dies away by 60 dB."""
    time_s = np.arange(REVERBERATION_S * RATE) / RATE
    noise = sosfilt(butter(1, 3000, fs=RATE, output="sos"), random.normal(size=len(time_s)))
    response = noise * 10 ** (-3 * time_s / REVERBERATION_S) * (time_s > 0.02)
    response *= 0.25 / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)
