"""Fingerprints of recordings, and finding those that are alike without comparing every pair."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

RATE_HZ = 8000
WINDOW = 1024
HOP = 256
SIDE = 16
BYTES = SIDE * SIDE // 8
# Even a poor encoding keeps this range.
BAND_EDGES = np.rint(np.geomspace(150, 3400, SIDE + 2) * WINDOW / RATE_HZ).astype(int)
FLOOR = 1e-4  # Of the mean energy. Below it lies the codec's noise rather than the music.


def fingerprint(samples: NDArray[np.float32]) -> bytes:
    """Describe a few seconds or more of mono samples at `RATE_HZ`.

    Time and frequency are each cut in 17, and a bit says whether the slope between two bands
    rises from one stretch to the next. Stretches are long and overlap, so the few milliseconds
    of silence that an encoder adds hardly matter.
    """
    frames = sliding_window_view(samples, WINDOW)[::HOP] * np.hanning(WINDOW).astype(np.float32)
    power = np.abs(np.fft.rfft(frames)) ** 2
    bands = np.add.reduceat(power, BAND_EDGES, axis=1)[:, :-1]

    positions = np.linspace(0, SIDE + 2, len(bands))
    triangles = np.maximum(1 - np.abs(positions - np.arange(1, SIDE + 2)[:, None]), 0)
    energy = triangles @ bands
    levels = np.log(energy + FLOOR * energy.mean() + np.finfo(float).tiny)
    return np.packbits(np.diff(np.diff(levels, axis=0), axis=1) > 0).tobytes()


Pairs = NDArray[np.intp]  # (2, pair): rows of the arrays given.

MAX_DIFFERENT_BITS = 40  # Of 256. Unrelated recordings differ in about half.
MAX_DIFFERENCE_S = 2.0
NEIGHBOURS = 8


def same_sound(prints: NDArray[np.uint8], durations_s: NDArray[np.float64]) -> Pairs:
    """Pair the (track, byte) fingerprints that differ in few bits, of tracks about as long.

    Two such prints almost surely agree exactly in one of their 16-bit words, so only tracks that
    share a word are compared.
    """
    found = [np.empty((2, 0), np.intp)]
    for words in prints.view(np.uint16).T:
        for pairs in _neighbours(words, durations_s):
            different = np.bitwise_count(prints[pairs[0]] ^ prints[pairs[1]]).sum(axis=1)
            found.append(pairs[:, different <= MAX_DIFFERENT_BITS])
    return np.hstack(found)


def same_key(keys: NDArray[np.integer], durations_s: NDArray[np.float64]) -> Pairs:
    """Pair the tracks that have one key, and are about as long."""
    return np.hstack([*_neighbours(keys, durations_s)])


def groups(count: int, pairs: Pairs) -> list[list[int]]:
    """Return the sets of two or more rows that the pairs connect, each in order."""
    graph = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(count, count))
    labels = connected_components(graph, directed=False)[1]
    members: dict[int, list[int]] = {}
    for row in np.unique(pairs).tolist():
        members.setdefault(labels[row], []).append(row)
    return list(members.values())


def _neighbours(keys: NDArray[np.integer], durations_s: NDArray[np.float64]) -> Iterator[Pairs]:
    order = np.lexsort([durations_s, keys])
    keys, durations_s = keys[order], durations_s[order]
    for step in range(1, NEIGHBOURS + 1):
        is_near = durations_s[step:] - durations_s[:-step] <= MAX_DIFFERENCE_S
        yield np.stack([order[:-step], order[step:]])[:, is_near & (keys[step:] == keys[:-step])]
