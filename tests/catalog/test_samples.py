import csv
import os
import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.samples import Excerpt, read_excerpt

RATE = 8000


def tone(duration_s, pitch_hz=440, rate=RATE):
    times_s = np.arange(int(duration_s * rate)) / rate
    return (0.5 * np.sin(2 * np.pi * pitch_hz * times_s)).astype(np.float32)


def pitch_hz(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def encode(path, samples, codec, rate=RATE, **options):
    channels = np.atleast_2d(samples)
    layout = ["mono", "stereo"][len(channels) - 1]
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def excerpt_of(tmp_path, samples):
    soundfile.write(tmp_path / "clip.wav", samples, RATE, "FLOAT")
    return read_excerpt(tmp_path / "clip.wav")


def test_a_clip_is_read_whole(tmp_path):
    excerpt = excerpt_of(tmp_path, tone(30))

    assert (excerpt.rate, excerpt.flaw) == (RATE, None)
    np.testing.assert_array_equal(excerpt.samples, tone(30))


def test_resampling_keeps_pitch_and_duration():
    samples = Excerpt(tone(4), RATE).at(22050)

    assert (len(samples), samples.dtype) == (4 * 22050, np.float32)
    assert pitch_hz(samples, 22050) == pytest.approx(440)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.flac", "flac"), ("a.mp3", "libmp3lame"), ("a.m4a", "aac"), ("b.m4a", "alac")],
)
def test_a_long_file_is_heard_in_each_of_its_quarters(tmp_path, name, codec):
    pitches_hz = [200, 400, 600, 800]
    samples = np.concatenate([tone(15, pitch) for pitch in pitches_hz])

    excerpt = read_excerpt(encode(tmp_path / name, samples, codec))

    assert excerpt.duration_s == pytest.approx(30)
    heard = [pitch_hz(piece, RATE) for piece in np.split(excerpt.samples, 4)]
    assert heard == pytest.approx(pitches_hz, abs=1)


def test_an_mp3_of_a_low_rate_is_sampled_quietly_and_where_its_original_is(tmp_path, capfd):
    rate = 22_050
    swell = np.linspace(0, 1, 60 * rate)
    samples = swell * tone(60, rate=rate)
    # Noise takes more bits, so that a share of the bytes is not that share of the time.
    samples[: 7 * rate] += np.random.default_rng(0).normal(0, 0.1, 7 * rate)
    soundfile.write(tmp_path / "a.mp3", samples, rate)
    soundfile.write(tmp_path / "a.wav", *soundfile.read(tmp_path / "a.mp3"))

    original, encoded = (
        read_excerpt(tmp_path / name).samples.reshape(4, -1)[1:, -rate:].std(axis=1)
        for name in ["a.wav", "a.mp3"]
    )

    assert encoded == pytest.approx(original, rel=0.004)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f64le", "alac"])
def test_every_sample_format_has_the_same_scale(tmp_path, codec):
    stereo = np.stack([tone(4), tone(4) / 2])

    excerpt = read_excerpt(encode(tmp_path / "a.mka", stereo, codec))

    np.testing.assert_allclose(excerpt.samples, 0.75 * tone(4), atol=0.01)


def test_two_hours_take_no_more_memory_than_a_clip(tmp_path):
    rate = 2000
    with soundfile.SoundFile(tmp_path / "long.wav", "w", rate, 1, "PCM_U8") as file:
        for minute in [tone(60, rate=rate)] * 120:
            file.write(minute)

    tracemalloc.start()
    excerpt = read_excerpt(tmp_path / "long.wav")
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert excerpt.duration_s == pytest.approx(30)
    assert peak_bytes < 10 * excerpt.samples.nbytes


def test_sound_is_found_in_a_long_file_that_is_mostly_silent(tmp_path):
    samples = np.zeros(300 * RATE, np.float32)
    samples[-20 * RATE :] = tone(20)

    assert excerpt_of(tmp_path, samples).flaw is None


@pytest.mark.parametrize(
    ("samples", "flaw"),
    [
        pytest.param(tone(0.5), "short", id="half a second"),
        pytest.param(tone(5) * 0, "silence", id="zeros"),
        pytest.param(tone(90) * 0, "silence", id="long zeros"),
        pytest.param(tone(5) * 0 + 0.3, "silence", id="a constant offset"),
        pytest.param(tone(5) / 10_000, "silence", id="the last bit"),
        pytest.param(np.pad(tone(0.01), 3 * RATE), "silence", id="one click"),
        pytest.param(tone(5) * np.nan, "silence", id="not numbers"),
        pytest.param(tone(5) / 100, None, id="quiet"),
    ],
)
def test_flaws(tmp_path, samples, flaw):
    assert excerpt_of(tmp_path, samples).flaw == flaw


def test_impossible_samples_are_harmless(tmp_path):
    samples = tone(5)
    samples[[10, 20, 30, 40]] = np.nan, np.inf, -np.inf, 1e38

    excerpt = excerpt_of(tmp_path, samples)

    assert np.isfinite(excerpt.at(16_000) ** 2).all()
    np.testing.assert_array_equal(excerpt.samples[50:], samples[50:])


def test_channels_in_opposite_phase_do_not_cancel(tmp_path):
    excerpt = excerpt_of(tmp_path, np.column_stack([tone(5), -tone(5)]))

    assert excerpt.samples.std() == pytest.approx(tone(5).std())


def test_the_power_lost_in_the_downmix_is_reported(tmp_path):
    excerpt = excerpt_of(tmp_path, np.column_stack([tone(5, 300), tone(5, 500)]))

    assert excerpt.downmix_loss_db == pytest.approx(3.01, abs=0.01)


@pytest.mark.parametrize("name", ["song.wav", "song.raw", os.fsdecode(b"caf\xe9.mp3")])
def test_the_name_of_a_file_does_not_matter(tmp_path, name):
    path = encode(tmp_path / "a.mp3", tone(5), "libmp3lame").rename(tmp_path / name)

    assert read_excerpt(path).duration_s == pytest.approx(5, abs=0.2)


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.flac", "flac")])
def test_damage_midway_loses_only_that_part(tmp_path, name, codec):
    content = bytearray(encode(tmp_path / name, tone(30), codec).read_bytes())
    start, size = len(content) // 3, len(content) // 20
    content[start : start + size] = b"\x55" * size
    (tmp_path / name).write_bytes(content)

    assert read_excerpt(tmp_path / name).duration_s > 25


def test_a_file_that_changes_its_rate_is_read_at_the_first(tmp_path):
    parts = [
        encode(tmp_path / f"{rate}.aac", tone(4, rate=rate), "aac", rate) for rate in (8000, 16000)
    ]
    (tmp_path / "joined.aac").write_bytes(b"".join(part.read_bytes() for part in parts))

    excerpt = read_excerpt(tmp_path / "joined.aac")

    assert excerpt.duration_s == pytest.approx(8, abs=0.5)
    assert pitch_hz(excerpt.samples[-2 * excerpt.rate :], excerpt.rate) == pytest.approx(440, abs=1)


def test_files_without_sound_are_unreadable(tmp_path):
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "text.mp3").write_text("not audio " * 100)
    soundfile.write(tmp_path / "header.wav", tone(0), RATE)

    for name in ["empty.mp3", "text.mp3", "header.wav", "missing.mp3"]:
        with pytest.raises(UnreadableAudioError):
            read_excerpt(tmp_path / name)


def test_every_sample_format_that_plays_is_read(sample_data):
    folder = sample_data / "audio-formats"
    for row in csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines()):
        if row["decodes"] == "no":
            with pytest.raises(UnreadableAudioError):
                read_excerpt(folder / row["file"])
        else:
            duration_s = read_excerpt(folder / row["file"]).duration_s
            assert duration_s == pytest.approx(float(row["decoded_s"]), abs=0.1), row["file"]
