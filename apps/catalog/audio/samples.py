"""The part of a file that a tagger listens to: all of a clip, or pieces from across a track."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Literal

import av
import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from apps.catalog.audio.decoder import UnreadableAudioError, frames, open_audio

Samples = NDArray[np.float32]

PIECES = 4
PIECE_S = 7.5
LONGEST_WHOLE_S = 32.0
SHORTEST_S = 3.0
SILENCE_DBFS = -65.0

# Where pieces are sought, as fractions of the file: the middles of its quarters, and then of ever
# finer parts, which are reached only while too many of the pieces so far were silent.
POSITIONS = [(part + 0.5) / parts for parts in (4, 8, 16) for part in range(parts)]
# Lossy codecs lean on earlier frames, so the first ones after a seek are not to be trusted.
SETTLING_S = 0.1
# Float formats can hold any number, and squares of the largest would overflow.
LARGEST_SAMPLE = 16.0
# libsndfile decodes a whole piece in one call, free of the GIL, where PyAV takes it for each frame.
LIBSNDFILE_FORMATS = {"aiff", "flac", "mp3", "ogg", "wav"}
# It seeks in an MP3 by reading everything on the way, as FFmpeg does when it must be exact.
LONGEST_EXACT_SEEK_S = 15 * 60
# Below this rate an MP3 is MPEG-2, and each seek in one makes libsndfile print errors.
LOWEST_MPEG_1_RATE = 32_000


@dataclass(frozen=True)
class Excerpt:
    """Mono samples, with full scale at 1. The pieces of a long file follow one another.

    `downmix_loss_db` is how far the mix lies below the mean power of the file's channels.
    """

    samples: Samples
    rate: int
    downmix_loss_db: float = 0.0

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate

    @property
    def flaw(self) -> Literal["short", "silence"] | None:
        """Why there is nothing here to describe, if that is so."""
        if self.duration_s < SHORTEST_S:
            return "short"
        return "silence" if _is_silent(self.samples, self.rate) else None

    def at(self, rate: int) -> Samples:
        """Return the samples at another rate."""
        return self.samples if rate == self.rate else soxr.resample(self.samples, self.rate, rate)


# Takes an offset and a duration in seconds, and returns None where nothing can be decoded.
Reader = Callable[[float, float], Excerpt | None]


def read_excerpt(path: Path) -> Excerpt:
    """Decode about 30 seconds of a file, however long it is. Raises UnreadableAudioError."""
    with open_audio(path) as container:
        format_name, duration_s = container.format.name, (container.duration or 0) / av.time_base
        is_mpeg_2 = format_name == "mp3" and container.streams.audio[0].rate < LOWEST_MPEG_1_RATE
    excerpt = None
    if format_name in LIBSNDFILE_FORMATS and duration_s <= (
        LONGEST_WHOLE_S if is_mpeg_2 else LONGEST_EXACT_SEEK_S
    ):
        with (
            suppress(soundfile.SoundFileError, OSError),
            path.open("rb") as file,
            soundfile.SoundFile(os.dup(file.fileno())) as sound,
        ):
            # The two disagree about files with a wrong header, and FFmpeg copes better with those.
            if math.isclose(sound.frames / sound.samplerate, duration_s, abs_tol=0.5):
                excerpt = _sample(partial(_read_with_libsndfile, sound), duration_s)
    read = partial(_read_with_ffmpeg, path, exact_seek=duration_s <= LONGEST_EXACT_SEEK_S)
    excerpt = excerpt or _sample(read, duration_s)
    if excerpt is None:
        raise UnreadableAudioError("none of its audio can be decoded")
    return excerpt


def _sample(read: Reader, duration_s: float) -> Excerpt | None:
    """Read a long file in pieces, and a short, silent or unseekable one from its start."""
    is_long = duration_s > LONGEST_WHOLE_S
    if is_long and (pieces := dict(islice(_sounding_pieces(read, duration_s), PIECES))):
        return _joined([pieces[offset_s] for offset_s in sorted(pieces)])
    return read(0, LONGEST_WHOLE_S)


def _sounding_pieces(read: Reader, duration_s: float) -> Iterator[tuple[float, Excerpt]]:
    for position in POSITIONS:
        offset_s = max(position * duration_s - PIECE_S / 2 - SETTLING_S, 0)
        if (piece := read(offset_s, SETTLING_S + PIECE_S)) and not piece.flaw:
            settled = piece.samples[-int(PIECE_S * piece.rate) :]
            yield offset_s, Excerpt(settled, piece.rate, piece.downmix_loss_db)


def _read_with_libsndfile(
    sound: soundfile.SoundFile, offset_s: float, duration_s: float
) -> Excerpt | None:
    start = int(offset_s * sound.samplerate)
    if start != sound.tell():
        sound.seek(start)
    wanted = min(int(duration_s * sound.samplerate), sound.frames - start)
    channels = sound.read(wanted, dtype="float32", always_2d=True).T
    if channels.shape[1] < wanted - sound.samplerate // 2:
        raise soundfile.SoundFileError("decoding stopped at a damaged frame")
    return _downmix(channels, sound.samplerate) if channels.size else None


def _read_with_ffmpeg(
    path: Path, offset_s: float, duration_s: float, *, exact_seek: bool
) -> Excerpt | None:
    with open_audio(path, exact_seek=exact_seek) as container:
        if offset_s:
            try:
                container.seek((container.start_time or 0) + int(offset_s * av.time_base))
            except av.FFmpegError:
                return None
        # A file joined from several can change its format midway.
        runs = groupby(
            _first(frames(container), duration_s),
            lambda frame: (frame.sample_rate, frame.format.name, frame.layout.nb_channels),
        )
        pieces = [_downmix(_channels(list(run)), rate) for (rate, *_), run in runs]
    return _joined(pieces) if pieces else None


def _first(decoded: Iterable[av.AudioFrame], duration_s: float) -> Iterator[av.AudioFrame]:
    for frame in decoded:
        yield frame
        duration_s -= frame.samples / frame.sample_rate
        if duration_s <= 0:
            return


def _channels(run: list[av.AudioFrame]) -> Samples:
    """Return (channel, sample) floats from frames of one format."""
    sample_format, count = run[0].format, run[0].layout.nb_channels
    # Joining bytes keeps hold of the GIL. Copying arrays would give it up once for every frame.
    size = sample_format.bytes * (1 if sample_format.is_planar else count)
    planes = zip(
        *([memoryview(plane)[: frame.samples * size] for plane in frame.planes] for frame in run),
        strict=True,
    )
    joined = bytearray().join(part for plane in planes for part in plane)
    kind = {"flt": "f", "dbl": "f", "u8": "u"}.get(sample_format.packed.name, "i")
    raw = np.frombuffer(joined, f"{kind}{sample_format.bytes}")
    raw = raw.reshape(count, -1) if sample_format.is_planar else raw.reshape(-1, count).T
    if kind == "f":
        with np.errstate(over="ignore"):
            return raw.astype(np.float32, copy=False)
    channels = raw.astype(np.float32) / 2.0 ** (8 * raw.itemsize - 1)
    return channels - 1 if kind == "u" else channels


def _downmix(channels: Samples, rate: int) -> Excerpt:
    if not -LARGEST_SAMPLE <= channels.min() <= channels.max() <= LARGEST_SAMPLE:
        channels = np.nan_to_num(channels, posinf=0, neginf=0).clip(-LARGEST_SAMPLE, LARGEST_SAMPLE)
    count = len(channels)
    if count == 1:
        return Excerpt(channels[0], rate)
    mix = np.full(count, 1 / count, np.float32) @ channels
    flat = channels.ravel("K")
    mean_energy = flat @ flat / count
    if mix @ mix < mean_energy / (4 * count):  # Channels in opposite phase have cancelled out.
        mix = channels[channels.var(axis=1).argmax()].copy()
    energy = mix @ mix
    return Excerpt(mix, rate, 10 * math.log10(mean_energy / energy) if energy else 0.0)


def _joined(pieces: list[Excerpt]) -> Excerpt:
    if len(pieces) == 1:
        return pieces[0]
    rate = pieces[0].rate
    return Excerpt(
        np.concatenate([piece.at(rate) for piece in pieces]),
        rate,
        float(np.mean([piece.downmix_loss_db for piece in pieces])),
    )


def _is_silent(samples: Samples, rate: int) -> bool:
    """Whether less than half a second is audible. A constant offset or a lone click is not."""
    tenth = max(rate // 10, 1)
    blocks = samples[: len(samples) // tenth * tenth].reshape(-1, tenth)
    audible = (block for block in blocks if block.var() > 10 ** (SILENCE_DBFS / 10))
    return len(list(islice(audible, 5))) < 5
