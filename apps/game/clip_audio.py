"""Cutting a clip that says nothing of its track: every one has the same format and size."""

import io
from pathlib import Path
from random import Random

import av
import numpy as np

from apps.catalog.audio.decoder import UnreadableAudioError, frames, open_audio
from apps.catalog.audio.samples import Excerpt, Samples

RATE = 32_000
BIT_RATE = 96_000
PEAK = 0.8
FADE_S = 0.3
OFFSETS_TRIED = 4


def cut(path: Path, track_s: float, clip_s: float, random: Random) -> tuple[float, bytes]:
    """Return a random offset with sound at it, and an MP3 from there. A short track repeats."""
    for _ in range(OFFSETS_TRIED):
        offset_s = random.uniform(0, max(track_s - clip_s, 0))
        channels = _read(path, offset_s, clip_s)
        # Repeating comes first, since a short round's clip would itself be too short to judge.
        if channels.size and not Excerpt(np.resize(channels, 30 * RATE), RATE).flaw:
            return offset_s, _encode(_shape(channels, int(clip_s * RATE)))
    raise UnreadableAudioError("no stretch of it could be heard")


def _read(path: Path, offset_s: float, duration_s: float) -> Samples:
    """Return (channel, sample) in stereo."""
    resampler = av.AudioResampler("fltp", "stereo", RATE, frame_size=RATE)
    seconds: list[av.AudioFrame] = []
    with open_audio(path) as container:
        if offset_s:
            container.seek((container.start_time or 0) + int(offset_s * av.time_base))
        for frame in frames(container):
            frame.pts = None
            try:
                seconds += resampler.resample(frame)
            except ValueError:  # The file's format changes here.
                break
            if len(seconds) >= duration_s:
                break
        seconds += resampler.resample(None)
    joined = np.hstack([np.empty((2, 0)), *(second.to_ndarray() for second in seconds)])
    return np.nan_to_num(joined, posinf=0, neginf=0).astype(np.float32)


def _shape(channels: Samples, length: int) -> Samples:
    repeated = np.stack([np.resize(channel, length) for channel in channels])
    from_edge = np.minimum(np.arange(length), np.arange(length)[::-1])
    gain = np.minimum(from_edge / (FADE_S * RATE), 1) * PEAK / np.abs(channels).max()
    return (repeated * gain).astype(np.float32)


def _encode(channels: Samples) -> bytes:
    encoded = io.BytesIO()
    no_tags = {"id3v2_version": "0", "write_xing": "0"}
    with av.open(encoded, "w", format="mp3", options=no_tags) as output:
        stream = output.add_stream("libmp3lame", rate=RATE, options={"compression_level": "7"})
        assert isinstance(stream, av.AudioStream)
        stream.layout, stream.bit_rate = "stereo", BIT_RATE
        frame = av.AudioFrame.from_ndarray(channels, "fltp", "stereo")
        frame.sample_rate = RATE
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return encoded.getvalue()
