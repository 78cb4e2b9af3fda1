"""The block-level features: describe each block of frames, then summarise over the blocks.

The paper fixes the window and the hop. Block sizes and percentiles are this project's choices.
"""

from dataclasses import dataclass, fields

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.paper.spectra import spectra

ONSET_LAG = 3  # Frames.
# Of a 512-frame block's spectrum, the bins at which each band of periodicity starts: from one
# beat in twelve seconds to ten a second.
PERIODICITY_EDGES = np.unique(np.geomspace(1, 120, 48).round().astype(int))


@dataclass(frozen=True)
class Features:
    """One track's descriptors. Rows of the six patterns are frequency bands, from low to high."""

    spectral_pattern: Floats  # SP, (band, sorted frame): the frequency content.
    delta_spectral_pattern: Floats  # DSP, (band, sorted frame): the strength of onsets.
    variance_delta_spectral_pattern: Floats  # VDSP, (band, sorted frame): how onsets vary.
    logarithmic_fluctuation_pattern: Floats  # LFP, (band, periodicity): the beat.
    correlation_pattern: Floats  # CP, (band, band): which bands rise and fall together.
    spectral_contrast_pattern: Floats  # SCP, (band, sorted frame): tonal against percussive.
    mfcc_statistics: Floats  # (statistic, coefficient): mean, spread, and spread of the change.
    mfcc_covariance: Floats  # (coefficient, coefficient): timbre as one Gaussian.

    def blocks(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def vector(self) -> Floats:
        """Join the blocks. Of a symmetric one, half says everything."""
        blocks = self.blocks()
        for name, diagonal in [("correlation_pattern", 1), ("mfcc_covariance", 0)]:
            blocks[name] = blocks[name][np.triu_indices_from(blocks[name], diagonal)]
        return np.concatenate([block.ravel() for block in blocks.values()], dtype=np.float32)


def extract(samples: Floats) -> Features:
    """Describe a second or more of mono samples at `spectra.RATE_HZ`."""
    cents, mfccs = spectra(samples)
    rises = np.maximum(cents[:, ONSET_LAG:] - cents[:, :-ONSET_LAG], 0)
    onsets = np.sort(_blocks(_merged(rises, 2), size=24, hop=8))
    contrasts = np.ptp(_grouped(cents, 4), axis=1)
    return Features(
        spectral_pattern=_percentile(np.sort(_blocks(cents, size=8, hop=8)), 90),
        delta_spectral_pattern=_percentile(onsets, 90),
        variance_delta_spectral_pattern=onsets.var(axis=1),
        logarithmic_fluctuation_pattern=_percentile(_fluctuations(_merged(cents, 4)), 60),
        correlation_pattern=_percentile(_correlations(_merged(cents, 2)), 50),
        spectral_contrast_pattern=_percentile(np.sort(_blocks(contrasts, size=40, hop=20)), 10),
        mfcc_statistics=np.stack([mfccs.mean(1), mfccs.std(1), np.diff(mfccs).std(1)]),
        mfcc_covariance=np.cov(mfccs, dtype=np.float32),
    )


def _blocks(spectrum: Floats, *, size: int, hop: int) -> Floats:
    """Return a (band, block, frame) view. A clip shorter than a block is repeated to fill one."""
    if spectrum.shape[1] < size:
        spectrum = spectrum.take(range(size), axis=1, mode="wrap")
    return sliding_window_view(spectrum, size, axis=1)[:, ::hop]


def _grouped(spectrum: Floats, bands: int) -> Floats:
    return spectrum.reshape(-1, bands, spectrum.shape[1])


def _merged(spectrum: Floats, bands: int) -> Floats:
    return _grouped(spectrum, bands).mean(axis=1)


def _fluctuations(spectrum: Floats) -> Floats:
    """Return (band, block, periodicity): how strongly each band's level swings at each rate."""
    swings = np.abs(fft.rfft(_blocks(spectrum, size=512, hop=128)))
    return np.add.reduceat(swings, PERIODICITY_EDGES, axis=-1)[..., :-1]


def _correlations(spectrum: Floats) -> Floats:
    """Return (band, block, band) Pearson correlations, which are 0 for a constant band."""
    blocks = _blocks(spectrum, size=256, hop=128).swapaxes(0, 1)
    centred = blocks - blocks.mean(axis=-1, keepdims=True)
    unit = centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-2)
    return (unit @ unit.mT).swapaxes(0, 1)


def _percentile(values: Floats, percent: int) -> Floats:
    """Summarise (band, block, column) over its blocks, by the nearest rank.

    NumPy sorts contiguous rows with vector instructions, several times faster than it selects.
    """
    rows = values.swapaxes(1, 2).copy()
    rows.sort()
    return rows[..., round(percent / 100 * (rows.shape[-1] - 1))].copy()
