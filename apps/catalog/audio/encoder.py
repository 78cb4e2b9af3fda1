"""Writing audio that every phone plays. Only the sound is copied, and none of a file's tags."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import OutputContainer
from django.core.files import File

from apps.catalog.audio.decoder import UnreadableAudioError, frames, open_audio
from apps.catalog.audio.packets import read_signal
from apps.core.storage.scratch import scratch_folder

MP3_BIT_RATES = {"mono": 96_000, "stereo": 192_000}
MAX_SPEECH_S = 10 * 60
MAX_SPEECH_BYTES = 250 * 2**20  # Room for so long a recording in a studio's WAV.


class Speech(NamedTuple):
    mp3: bytes
    duration_s: float


def playable_copy(source: Path, folder: Path) -> Path:
    """Lossless audio becomes FLAC. Other audio would grow several times over, so it becomes MP3."""
    with open_audio(source) as container:
        audio = container.streams.audio[0]
        target = folder / ("copy.flac" if audio.codec.lossless else "copy.mp3")
        _write(frames(container), target, audio.rate, "mono" if audio.channels == 1 else "stereo")
    return target


def encode_speech(upload: "File[Any]") -> Speech:
    """Return a short recording as MP3 in mono. Raises `UnreadableAudioError` for any other file."""
    if upload.size > MAX_SPEECH_BYTES:
        raise UnreadableAudioError(f"it is larger than {MAX_SPEECH_BYTES // 2**20} MB")
    with scratch_folder() as folder:
        source, target = folder / "upload", folder / "speech.mp3"
        with source.open("wb") as file:
            file.writelines(upload.chunks())
        signal = read_signal(source)
        _check_length(signal.duration_s)
        if signal.is_cut_short:
            raise UnreadableAudioError("it is cut short")
        with open_audio(source) as container:
            _write(_checked(frames(container)), target, container.streams.audio[0].rate, "mono")
        return Speech(target.read_bytes(), read_signal(target).duration_s)


def _checked(decoded: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """A file may hold more than it says."""
    duration_s = 0.0
    for frame in decoded:
        _check_length(duration_s := duration_s + frame.samples / frame.rate)
        yield frame
    if not duration_s:
        raise UnreadableAudioError("it holds no sound")


def _check_length(duration_s: float) -> None:
    if int(duration_s) > MAX_SPEECH_S:
        raise UnreadableAudioError(f"it is longer than {MAX_SPEECH_S // 60} minutes")


def _write(decoded: Iterable[av.AudioFrame], target: Path, rate: int, layout: str) -> None:
    with av.open(str(target), "w") as output:
        stream = _encoder_for(output, rate, layout)
        for frame in _resampled(decoded, stream):
            frame.pts = None
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))


def _encoder_for(output: OutputContainer, rate: int, layout: str) -> av.AudioStream:
    if output.format.name == "flac":
        stream = output.add_stream("flac", rate=min(rate, 48_000), layout=layout)
    else:
        stream = output.add_stream(
            "libmp3lame",
            rate=48_000 if rate >= 48_000 else 44_100,
            layout=layout,
            bit_rate=MP3_BIT_RATES[layout],
            options={"compression_level": "7"},  # The default is slower, for little gain.
        )
    assert isinstance(stream, av.AudioStream)
    return stream


def _resampled(decoded: Iterable[av.AudioFrame], stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    """A file may change its format midway, as joined Ogg files do. A resampler takes only one."""
    for _, alike in groupby(decoded, lambda one: (one.format.name, one.layout.name, one.rate)):
        resampler = av.AudioResampler(stream.format, stream.layout, stream.rate)
        for frame in alike:
            frame.pts = None
            yield from resampler.resample(frame)
        yield from resampler.resample(None)
