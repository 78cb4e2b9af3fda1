"""The part of a file that a tagger listens to: all of a clip, or pieces from across a track."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Literal

import av
import numpy as np
import soxr
from av.container import InputContainer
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
# To seek exactly in an MP3, FFmpeg reads everything on the way.
LONGEST_EXACT_SEEK_S = 15 * 60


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


def read_excerpt(path: Path) -> Excerpt:
    """Decode about 30 seconds of a file, however long it is. Raises UnreadableAudioError.

    A long file is read in pieces, and a short, silent or unseekable one from its start.
    """
    with open_audio(path) as container:
        duration_s = (container.duration or 0) / av.time_base
        excerpt = None
        if duration_s > LONGEST_WHOLE_S:
            excerpt = _read_pieces(path, duration_s)
        excerpt = excerpt or _decode(frames(container), LONGEST_WHOLE_S)
    if excerpt is None:
        raise UnreadableAudioError("none of its audio can be decoded")
    return excerpt


def _read_pieces(path: Path, duration_s: float) -> Excerpt | None:
    pieces: dict[float, Excerpt] = {}
    with open_audio(path, exact_seek=duration_s <= LONGEST_EXACT_SEEK_S) as container:
        for position in POSITIONS:
            offset_s = max(position * duration_s - PIECE_S / 2, SETTLING_S)
            if (piece := _read_piece(container, offset_s)) and not piece.flaw:
                pieces[offset_s] = piece
            if len(pieces) == PIECES:
                break
    return _joined([pieces[offset_s] for offset_s in sorted(pieces)]) if pieces else None


def _read_piece(container: InputContainer, offset_s: float) -> Excerpt | None:
    start_s = (container.start_time or 0) / av.time_base + offset_s
    try:
        container.seek(int((start_s - SETTLING_S) * av.time_base))
    except av.FFmpegError:
        return None
    decoded = frames(container)
    if (first := next(decoded, None)) is None:
        return None
    # A seek lands on a frame before its mark. Cutting to the sample makes all formats agree.
    lead_s = SETTLING_S if first.time is None else start_s - first.time
    lead_s = min(max(lead_s, SETTLING_S), PIECE_S)
    piece = _decode(chain([first], decoded), lead_s + PIECE_S)
    if piece is None:
        return None
    settled = piece.samples[round(lead_s * piece.rate) :][: int(PIECE_S * piece.rate)]
    return replace(piece, samples=settled)


def _decode(decoded: Iterable[av.AudioFrame], duration_s: float) -> Excerpt | None:
    # A file joined from several can change its format midway.
    runs = groupby(
        _first(decoded, duration_s),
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
