"""256 bits of a recording that survive a change of codec, bit rate, volume or channels."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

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
