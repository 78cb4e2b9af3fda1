import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate2d

from apps.catalog.audio.samples import read_excerpt
from apps.jobs.progress import Progress
from apps.tagging.taggers.listener import network, spectrogram
from apps.tagging.taggers.listener.checkpoint import Checkpoint
from apps.tagging.taggers.listener.convolutions import TemporalFilters, TimbralFilters
from apps.tagging.taggers.listener.network import PATCH_FRAMES, Network
from apps.tagging.taggers.listener.weights import obtain_checkpoints
from apps.tagging.taggers.listener_vector import MSD_LABELS

seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def checkpoints(model_dir):
    contents = obtain_checkpoints(model_dir, Progress())
    return {name: Checkpoint.from_bytes(content) for name, content in contents.items()}


def whole_patches(path):
    power = spectrogram.power_spectrogram(read_excerpt(path).at(spectrogram.RATE))
    levels = spectrogram.compress(spectrogram.mel_spectrogram(power))
    return levels[: len(levels) // PATCH_FRAMES * PATCH_FRAMES].reshape(-1, PATCH_FRAMES, 96)


def plain_peaks(patch, kernel):
    padded = np.pad(patch, [((len(kernel) - 1) // 2, len(kernel) // 2), (0, 0)])
    filters = kernel.transpose(2, 0, 1)
    return np.column_stack([correlate2d(padded, one, "valid").max(axis=1) for one in filters])


@given(seeds, st.integers(1, 8), st.integers(1, 16))
def test_timbral_filters_equal_plain_convolution(seed, span, width):
    random = np.random.default_rng(seed)
    patch, kernel = (
        random.standard_normal((9, 16), "f"),
        random.standard_normal((span, width, 3), "f"),
    )

    peaks = TimbralFilters(kernel, bands=16).peaks(patch)

    np.testing.assert_allclose(peaks, plain_peaks(patch, kernel), atol=1e-4)


@given(seeds, st.integers(1, 40))
def test_temporal_filters_equal_plain_convolution(seed, span):
    random = np.random.default_rng(seed)
    patch, kernel = random.standard_normal((33, 5), "f"), random.standard_normal((span, 1, 3), "f")

    peaks = TemporalFilters(kernel).peaks(patch)

    np.testing.assert_allclose(peaks, plain_peaks(patch, kernel), atol=1e-4)


def test_logits_match_tensorflow(checkpoints, sample_data):
    emotify = sample_data / "emotify"
    header, *rows = csv.reader((emotify / "musicnn-logits.csv").read_text().splitlines())
    msd = Network(checkpoints["MSD_musicnn"])

    assert ", ".join(header[1:]).lower() == MSD_LABELS
    assert rows
    for name, *expected in rows:
        logits = msd.logits(whole_patches(emotify / "audio" / name)).mean(axis=0)
        np.testing.assert_allclose(logits, np.array(expected, float), atol=0.002)


@pytest.mark.parametrize("name", ["MSD_musicnn", "MTT_musicnn"])
def test_leaving_out_dead_filters_changes_nothing(checkpoints, sample_data, monkeypatch, name):
    patches = whole_patches(sample_data / "emotify/audio/rock_001.mp3")[:2]
    pruned = Network(checkpoints[name])
    monkeypatch.setattr(network, "DEAD_GAIN", 1e-12)

    expected = Network(checkpoints[name]).logits(patches)

    np.testing.assert_allclose(pruned.logits(patches), expected, atol=0.01)
