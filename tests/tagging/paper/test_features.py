import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.tagging.taggers.paper import PaperTagger
from apps.tagging.taggers.paper.features import PERIODICITY_EDGES, extract
from apps.tagging.taggers.paper.spectra import HOP, LOWEST_HZ, RATE_HZ
from tests.factories import write_tune

TIME_S = np.arange(15 * RATE_HZ) / RATE_HZ


def noise(seed=0, seconds=15):
    return np.random.default_rng(seed).normal(0, 0.1, seconds * RATE_HZ).astype(np.float32)


def describe(samples):
    return extract(samples.astype(np.float32))


def pulses(per_second):
    return noise() * np.exp(-5 * (TIME_S * per_second % 1))


@pytest.mark.parametrize("semitone", [36, 48, 61, 85])
def test_a_tone_peaks_in_its_own_semitone_of_the_spectral_pattern(semitone):
    tone = np.sin(2 * np.pi * LOWEST_HZ * 2 ** ((semitone + 0.5) / 12) * TIME_S)

    assert describe(tone).spectral_pattern.mean(axis=1).argmax() == semitone


@pytest.mark.parametrize("beats_per_second", [1.5, 2, 4])
def test_the_fluctuation_pattern_peaks_at_the_beat(beats_per_second):
    band = describe(pulses(beats_per_second)).logarithmic_fluctuation_pattern.sum(axis=0).argmax()

    beats_per_block = round(beats_per_second * 512 * HOP / RATE_HZ)
    assert PERIODICITY_EDGES[band] <= beats_per_block < PERIODICITY_EDGES[band + 1]


def test_pulses_have_stronger_onsets_and_more_correlated_bands_than_steady_noise():
    pulsed, steady = describe(pulses(1)), describe(noise())

    assert pulsed.delta_spectral_pattern[:, -1].mean() > 2 * steady.delta_spectral_pattern.mean()
    assert (
        pulsed.variance_delta_spectral_pattern.mean()
        > 2 * steady.variance_delta_spectral_pattern.mean()
    )
    assert pulsed.correlation_pattern.mean() > 0.7 > 0.2 > steady.correlation_pattern.mean()


def test_a_chord_has_more_spectral_contrast_than_noise():
    chord = sum(np.sin(2 * np.pi * 440 * 2 ** (step / 3) * TIME_S) for step in range(12))

    assert (
        describe(chord / 12 + noise() / 50).spectral_contrast_pattern.mean()
        > 2 * describe(noise()).spectral_contrast_pattern.mean()
    )


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), seconds=st.integers(1, 20), gain=st.floats(0.3, 8))
def test_the_six_patterns_do_not_depend_on_volume(seed, seconds, gain):
    samples = noise(seed, seconds)
    original, louder = describe(samples), describe(gain * samples)

    assert original.vector().shape == describe(noise(seconds=1)).vector().shape
    for name, block in original.blocks().items():
        if name.endswith("pattern"):
            assert louder.blocks()[name] == pytest.approx(block, rel=0.02, abs=0.3), name


def test_long_digital_silence_inside_a_clip_gives_finite_features():
    assert np.isfinite(describe(noise() * (TIME_S > 14)).vector()).all()


def test_only_music_gets_a_vector(tmp_path):
    soundfile.write(tmp_path / "silence.wav", np.zeros(5 * 8000), 8000)
    write_tune(tmp_path / "short.wav", seconds=0.5)
    write_tune(tmp_path / "music.wav", rate=48_000)

    for sound in ["silence", "short", "music"]:
        analysis = PaperTagger().analyse(tmp_path / f"{sound}.wav")
        assert (analysis.sound, analysis.vector is not None) == (sound, sound == "music")


def test_a_file_that_is_not_audio_is_refused(tmp_path):
    (tmp_path / "notes.mp3").write_text("Not audio.")

    with pytest.raises(UnreadableAudioError):
        PaperTagger().analyse(tmp_path / "notes.mp3")
