"""From samples to the cent spectrum and MFCCs. Every result is (band, frame).

librosa compiles code when it is first used, so neither start-up nor the default tagger comes here.
"""

from functools import cache

import librosa
import numpy as np
from scipy import sparse
from scipy.ndimage import uniform_filter1d

from apps.tagging.taggers.base import Floats

RATE_HZ = 22_050
WINDOW = 2048
HOP = 512
BINS = WINDOW // 2 + 1

CENT_BANDS = 92  # A semitone each, up to the Nyquist frequency.
LOWEST_HZ = 53.4
MEL_BANDS = 40
COEFFICIENTS = 20
FLOOR = 1e-4  # About the rounding noise of 16-bit audio, so digital silence is no outlier.
LEVEL_FRAMES = 201  # Loudness is evened out over about five seconds.


def spectra(samples: Floats) -> tuple[Floats, Floats]:
    """Return the cent spectrum, in dB above its running mean, and the MFCCs."""
    magnitudes = np.abs(librosa.stft(samples, n_fft=WINDOW, hop_length=HOP, center=False))
    cents_db = librosa.amplitude_to_db(_cent_bank() @ magnitudes + FLOOR, top_db=None)
    cents_db -= uniform_filter1d(cents_db.mean(axis=0), LEVEL_FRAMES)
    mels = librosa.feature.melspectrogram(
        S=np.square(magnitudes), sr=RATE_HZ, n_mels=MEL_BANDS, htk=True, norm=None
    )
    mels_db = librosa.power_to_db(mels + FLOOR**2, top_db=None)
    return cents_db, librosa.feature.mfcc(S=mels_db, n_mfcc=COEFFICIENTS)


@cache
def _cent_bank() -> sparse.csr_array:
    """Each band sums the bins of its semitone. One narrower than a bin takes the nearest."""
    edges = np.rint(LOWEST_HZ * 2 ** (np.arange(CENT_BANDS + 1) / 12) * WINDOW / RATE_HZ)
    first = np.minimum(edges[:-1], BINS - 1)[:, None]
    end = np.maximum(edges[1:, None], first + 1)
    bins = np.arange(BINS)
    return sparse.csr_array((first <= bins) & (bins < end), dtype=np.float32)
