import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.samples import read_excerpt
from apps.tagging.taggers.listener.spectrogram import RATE
from apps.tagging.taggers.listener_vector import NAMES
from tests.tagging.listener.sounds import MAJOR, chords, sine


@pytest.fixture
def analyse(tagger, tmp_path):
    def analyse(samples, rate=RATE):
        soundfile.write(tmp_path / "clip.wav", samples, rate, "FLOAT")
        return tagger.analyse(tmp_path / "clip.wav")

    return analyse


@pytest.mark.parametrize(
    "samples",
    [
        pytest.param(chords(MAJOR, duration_s=3), id="the shortest clip"),
        pytest.param(sine(440, 5), id="a sine"),
        pytest.param(sine(20, 5), id="a rumble"),
        pytest.param(np.resize([1.0, -1.0], 5 * RATE), id="the highest pitch"),
        pytest.param(np.arange(5 * RATE) % (RATE // 2) == 0, id="clicks"),
        pytest.param(np.random.default_rng(0).uniform(-1, 1, 5 * RATE), id="noise"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_any_sound_gets_a_finite_vector(analyse, samples):
    analysis = analyse(samples.astype(float))

    assert analysis.sound == "music"
    assert (analysis.vector.shape, analysis.vector.dtype) == ((len(NAMES),), np.float32)
    assert np.isfinite([*analysis.vector, analysis.loudness_lufs]).all()


@pytest.mark.parametrize(
    ("samples", "rate", "sound"),
    [
        pytest.param(np.zeros(5 * RATE), RATE, "silence", id="zeros"),
        pytest.param(sine(440, 0.5), RATE, "short", id="half a second"),
        pytest.param(np.pad(sine(440, 1), 9 * RATE), RATE, "short", id="a padded beep"),
        pytest.param(sine(7000, 15) * np.hanning(15 * RATE), 48_000, "silence", id="ultrasound"),
    ],
)
def test_what_is_not_music_gets_no_vector(analyse, samples, rate, sound):
    analysis = analyse(samples, rate)

    assert (analysis.sound, analysis.vector, analysis.genre) == (sound, None, None)


def test_volume_and_padding_change_only_the_loudness(analyse):
    plain, altered = analyse(chords(MAJOR)), analyse(np.pad(chords(MAJOR) / 10, 4 * RATE))

    np.testing.assert_allclose(altered.vector, plain.vector, atol=0.01)
    assert altered.loudness_lufs == pytest.approx(plain.loudness_lufs - 20, abs=0.01)


def test_loudness_counts_both_channels(analyse):
    left_only = np.column_stack([0.1 * sine(997, 5), np.zeros(5 * RATE)])

    assert analyse(left_only).loudness_lufs == pytest.approx(-23, abs=0.1)


def test_an_unreadable_file_raises(tagger, tmp_path):
    (tmp_path / "notes.mp3").write_text("not audio")

    with pytest.raises(UnreadableAudioError):
        tagger.analyse(tmp_path / "notes.mp3")


def test_real_recordings(tagger, sample_data):
    def heard(pattern):
        analysis = tagger.analyse(next((sample_data / "recordings").glob(f"*{pattern}*.ogg")))
        return analysis.sound, analysis.genre, analysis.vector is not None

    assert heard("198-209") == ("speech", None, False)
    assert heard("Hungarian") == heard("Sugar_Plum") == ("music", "Classical", True)
    assert heard("Fishin") in [("music", genre, True) for genre in ("Pop", "Folk")]


@pytest.mark.parametrize(
    ("name", "voice"),
    [("198-209", "voice"), ("Fishin", "voice"), ("Vibe_Ace", "instrumental")],
)
def test_voices_in_real_recordings(tagger, sample_data, name, voice):
    assert tagger.analyse(next(sample_data.glob(f"recordings/*{name}*.ogg"))).voice == voice


def test_a_voice_over_a_band_is_music(analyse, sample_data):
    voice = read_excerpt(sample_data / "recordings/198-209-0000.ogg").at(RATE)
    band = read_excerpt(next(sample_data.glob("recordings/*Vibe_Ace.ogg"))).at(RATE)[: len(voice)]

    assert analyse(voice / voice.std() / 10 + band / band.std() / 10).sound == "music"


def test_threads_can_share_a_tagger(tagger, sample_data):
    paths = sorted(sample_data.glob("emotify/audio/*"))[::50]

    with ThreadPoolExecutor(4) as pool:
        together = [analysis.vector for analysis in pool.map(tagger.analyse, paths)]

    np.testing.assert_array_equal(together, [tagger.analyse(path).vector for path in paths])


def test_it_imports_neither_django_nor_a_compiler():
    script = "import sys, apps.tagging.taggers.listener; print(*sys.modules)"

    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert not {"django", "librosa", "numba", "tensorflow", "torch"} & set(modules)
