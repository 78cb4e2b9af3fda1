"""Playing single notes from a SoundFont 2 file: its samples, tuning, loops and volume envelopes.

The libraries that do this need a compiler or a system package on some of our platforms.
"""

from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
Zone = dict[int, int]  # Amounts by generator, for one range of keys.

MAX_RELEASE_S = 0.35


class Generator(IntEnum):
    ATTACK = 34
    HOLD = 35
    DECAY = 36
    SUSTAIN = 37
    RELEASE = 38
    INSTRUMENT = 41
    KEYS = 43
    COARSE_TUNE = 51
    FINE_TUNE = 52
    SAMPLE = 53
    LOOPS = 54
    ROOT_KEY = 58


_BAG = [("generator", "<u2"), ("modulator", "<u2")]
_GENERATOR = [("generator", "<u2"), ("amount", "<i2")]
RECORDS = {
    "phdr": [("name", "S20"), ("program", "<u2"), ("bank", "<u2"), ("bag", "<u2"), ("_", "V12")],
    "pbag": _BAG,
    "pgen": _GENERATOR,
    "inst": [("name", "S20"), ("bag", "<u2")],
    "ibag": _BAG,
    "igen": _GENERATOR,
    "shdr": [
        ("name", "S20"),
        *((name, "<u4") for name in ("start", "end", "loop_start", "loop_end", "rate")),
        ("root_key", "u1"),
        ("cents", "i1"),
        ("_", "V4"),
    ],
}


class SoundFont:
    def __init__(self, path: Path, rate: int) -> None:
        chunks = dict(_chunks(path.read_bytes()))
        self.rate = rate
        self._samples = np.frombuffer(chunks["smpl"], "<i2").astype(np.float32) / 2**15
        self._tables = {name: np.frombuffer(chunks[name], kind) for name, kind in RECORDS.items()}
        self._programs: dict[int, list[Zone]] = {}

    def play(self, program: int, pitch: int, length_s: float) -> Samples:
        """Return a note of a General MIDI program, held so long and then released."""
        zone = min(self._zones_of(program), key=lambda zone: _distance(zone, pitch))
        header = self._tables["shdr"][zone[Generator.SAMPLE]].item()
        _, start, end, loop_start, loop_end, rate, root_key, cents, _ = header
        if zone.get(Generator.ROOT_KEY, -1) >= 0:
            root_key = zone[Generator.ROOT_KEY]
        semitones = pitch - root_key + zone.get(Generator.COARSE_TUNE, 0)
        semitones += (cents + zone.get(Generator.FINE_TUNE, 0)) / 100

        envelope = self._envelope(zone, length_s)
        position = np.arange(len(envelope)) * (2 ** (semitones / 12) * rate / self.rate)
        index = position.astype(np.intp)
        fraction = (position - index).astype(np.float32)
        wave = self._samples[start:end]
        if (short_by := index[-1] + 2 - len(wave[: loop_end - start])) > 0:
            if zone.get(Generator.LOOPS, 0) & 1:
                loop = self._samples[loop_start:loop_end]
                wave = np.append(wave[: loop_end - start], np.tile(loop, short_by // len(loop) + 1))
            else:
                wave = np.pad(wave, (0, short_by))
        before = wave[index]
        return (before + fraction * (wave[index + 1] - before)) * envelope

    def _envelope(self, zone: Zone, length_s: float) -> Samples:
        attack_s, hold_s, decay_s, release_s = (
            2 ** (zone.get(generator, -12_000) / 1200)
            for generator in (Generator.ATTACK, Generator.HOLD, Generator.DECAY, Generator.RELEASE)
        )
        release_s = min(max(release_s, 0.05), MAX_RELEASE_S)
        time_s = np.arange((length_s + release_s) * self.rate, dtype=np.float32) / self.rate
        # The decay gives the time that a fall of 100 dB would take.
        sustain_db = zone.get(Generator.SUSTAIN, 0) / 10
        fall_db = (100 / decay_s * (time_s - attack_s - hold_s)).clip(0, sustain_db)
        fall_db += 60 / release_s * (time_s - length_s).clip(min=0)
        return np.minimum(time_s / attack_s, 1) * np.exp(fall_db * np.float32(-np.log(10) / 20))

    def _zones_of(self, program: int) -> list[Zone]:
        if program not in self._programs:
            presets = self._tables["phdr"]
            preset = np.flatnonzero((presets["program"] == program) & (presets["bank"] == 0))[0]
            self._programs[program] = [
                zone
                for layer in self._zones("phdr", "pbag", "pgen", preset, Generator.INSTRUMENT)
                for zone in self._zones(
                    "inst", "ibag", "igen", layer[Generator.INSTRUMENT], Generator.SAMPLE
                )
            ]
        return self._programs[program]

    def _zones(self, owners: str, bags: str, amounts: str, owner: int, target: int) -> list[Zone]:
        """Return a preset's or an instrument's zones. One with no target holds their defaults."""
        first, last = self._tables[owners]["bag"][owner : owner + 2]
        bounds = pairwise(self._tables[bags]["generator"][first : last + 1])
        zones = [dict(self._tables[amounts][start:end].tolist()) for start, end in bounds]
        defaults = {} if target in zones[0] else zones[0]
        return [defaults | zone for zone in zones if target in zone]


def _distance(zone: Zone, pitch: int) -> int:
    highest, lowest = divmod(zone.get(Generator.KEYS, 127 << 8), 1 << 8)
    return max(lowest - pitch, pitch - highest, 0)


def _chunks(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the innermost chunks of a RIFF file."""
    at = 0
    while at < len(data):
        name, size = data[at : at + 4].decode(), int.from_bytes(data[at + 4 : at + 8], "little")
        if name in {"RIFF", "LIST"}:
            at += 12
        else:
            yield name, data[at + 8 : at + 8 + size]
            at += 8 + size + size % 2
