import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.tagging.taggers.listener.descriptors import (
    describe_harmony,
    describe_rhythm,
    describe_texture,
)
from apps.tagging.taggers.listener.loudness import level, loudness_lufs, without_gaps
from apps.tagging.taggers.listener.spectrogram import RATE, mel_spectrogram, power_spectrogram
from tests.tagging.listener.sounds import MAJOR, MINOR, chords, sine


def loudness(samples):
    return loudness_lufs(power_spectrogram(samples.astype(np.float32)))


def rhythm(samples):
    return describe_rhythm(mel_spectrogram(level(samples).power))


@pytest.mark.parametrize(("pitch_hz", "lufs"), [(100, -21.8), (997, -20), (5000, -16.7)])
def test_loudness_follows_the_standard_weighting(pitch_hz, lufs):
    assert loudness(0.1 * sine(pitch_hz, 5)) == pytest.approx(lufs, abs=0.2)


def test_quiet_passages_are_gated_out_of_loudness():
    samples = np.r_[0.1 * sine(997, 20), 0.01 * sine(997, 10), np.zeros(10 * RATE)]

    assert loudness(samples) == pytest.approx(-20, abs=0.1)


def test_silence_has_the_lowest_loudness():
    assert loudness(np.zeros(RATE)) == -70


def test_gaps_are_closed_but_rests_are_kept():
    music = np.r_[chords(MAJOR, duration_s=2), np.zeros(RATE // 2), chords(MAJOR)]

    np.testing.assert_array_equal(without_gaps(np.r_[np.zeros(3 * RATE), music]), music)


@settings(max_examples=15)
@given(st.floats(-3, 12))
def test_mode_is_heard_in_any_key_and_tuning(semitones):
    major, minor = (describe_harmony(chords(notes + semitones)) for notes in (MAJOR, MINOR))

    for name in ["mode", "phrase mode", "chord mode"]:
        assert major[name] > 0 > minor[name]
    assert major["register"] == pytest.approx(MAJOR.mean() + semitones, abs=1.5)


def test_noise_keeps_no_scale():
    noise = np.random.default_rng(0).standard_normal(8 * RATE, "f")

    assert describe_harmony(noise)["intonation"] < 0.1
    assert describe_harmony(chords(MAJOR))["intonation"] > 0.5


@pytest.mark.parametrize("beats_per_s", [1.25, 2, 2.5])
def test_onset_rate_and_tempo_count_the_notes(beats_per_s):
    found = rhythm(chords(MAJOR[:1], note_s=1 / beats_per_s, duration_s=20))

    assert found["onset rate"] ** 2 == pytest.approx(beats_per_s, rel=0.1)
    assert 2 ** found["tempo"] == pytest.approx(beats_per_s, rel=0.05)
    assert found["pulse"] > 0.7


def test_brightness_is_the_centroid_in_octaves():
    found = describe_texture(level(sine(2000, 5).astype(np.float32)))

    assert 2 ** found["brightness"] == pytest.approx(2000, rel=0.02)


def test_a_crescendo_has_more_dynamics():
    steady = chords(MAJOR)
    growing = steady * np.geomspace(0.03, 1, len(steady), dtype=np.float32)

    dynamics = [describe_texture(level(samples))["dynamics"] for samples in (steady, growing)]

    assert dynamics[1] > dynamics[0] + 1
