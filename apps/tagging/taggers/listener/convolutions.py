"""musicnn's first layers: wide filters, of whose responses only the peak over frequency is kept.

Both kinds take a (frame, band) patch and return (frame, filter) peaks, with zeros beyond its ends.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from apps.tagging.taggers.base import Floats


class TimbralFilters:
    """(frame, band, filter) kernels that slide along time and frequency.

    Sliding along frequency is a product in the Fourier domain. At a distance u from the middle
    position, the response is an even part C(u), made of cosines, plus or minus an odd part S(u),
    made of sines. The greater of the two is C(u) + |S(u)|, so only half of the positions are
    computed. The result is exact, for a quarter of the multiplications.
    """

    def __init__(self, kernel: Floats, bands: int) -> None:
        self._span, width, _ = kernel.shape
        reach = (bands - width) / 2
        angles = 2 * np.pi * np.arange(bands // 2 + 1) / bands

        analysis = np.exp(-1j * np.outer(angles, np.arange(bands)))
        self._analysis = np.stack([analysis.real, analysis.imag], 1, dtype=np.float32)

        spectra = np.fft.rfft(kernel.astype(np.float64), bands, axis=1).conj().transpose(1, 0, 2)
        spectra *= np.exp(1j * angles * reach)[:, None, None]
        self._even = np.concatenate([spectra.real, -spectra.imag], 1, dtype=np.float32).mT.copy()
        self._odd = np.concatenate([spectra.imag, spectra.real], 1, dtype=np.float32).mT.copy()

        # Every frequency but the first and the last also stands for its mirror image.
        counts = np.r_[1, np.full(len(angles) - 2, 2), 1] / bands
        phases = np.outer(np.arange(reach, -0.5, -1), angles)
        self._cosines = (counts * np.cos(phases)).astype(np.float32)
        self._sines = (counts * np.sin(phases)).astype(np.float32)

    def peaks(self, patch: Floats) -> Floats:
        frames, frequencies = len(patch), len(self._analysis)
        spectra = self._analysis.reshape(2 * frequencies, -1) @ padded(patch, self._span).T
        windows = sliding_window_view(spectra, frames, axis=1).reshape(frequencies, -1, frames)
        even = self._cosines @ (self._even @ windows).reshape(frequencies, -1)
        odd = self._sines @ (self._odd @ windows).reshape(frequencies, -1)
        even += np.abs(odd, out=odd)
        return even.max(axis=0).reshape(-1, frames).T


class TemporalFilters:
    """(frame, 1, filter) kernels that slide along time, in each band separately.

    There are too few filters for an efficient matrix product, so each is repeated at BLOCK delays,
    and one window of the input gives BLOCK frames of output.
    """

    BLOCK = 11  # Divides a patch's 187 frames.

    def __init__(self, kernel: Floats) -> None:
        self._span = len(kernel)
        delays = [((delay, self.BLOCK - 1 - delay), (0, 0)) for delay in range(self.BLOCK)]
        self._kernel = np.hstack([np.pad(kernel[:, 0], delay) for delay in delays])

    def peaks(self, patch: Floats) -> Floats:
        frames, bands = patch.shape
        length = len(self._kernel)
        windows = sliding_window_view(padded(patch, self._span).T, length, axis=1)[:, :: self.BLOCK]
        responses = windows.reshape(-1, length) @ self._kernel
        return responses.reshape(bands, -1).max(axis=0).reshape(frames, -1)


def padded(x: Floats, span: int) -> Floats:
    """Add zeros around (..., frame, channel), so that a window of `span` fits on every frame."""
    *batch, frames, channels = x.shape
    result = np.zeros((*batch, frames + span - 1, channels), np.float32)
    result[..., (span - 1) // 2 :, :][..., :frames, :] = x
    return result
