"""A file's encoded sound, apart from its tags: what identifies it, and whether it is all there.

Nothing is decoded. That would be slower, and decoders round differently from machine to machine.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from apps.catalog.audio.decoder import open_audio

# An opening ends at either. Repeats do not count: many recordings open with the same silence.
OPENING_PACKETS, OPENING_BYTES = 8, 16_384
# Damaged frames cost a little of the length too. More than either of these is a cut.
MOST_MISSING_S, MOST_MISSING_SHARE = 2.0, 0.1
ROUNDING_S = 0.25  # Encoders pad their first and last frames.

# These have no mark where the sound ends, so FFmpeg passes on some of the tags that follow it.
OPEN_ENDED = {"aac", "flac", "mp3"}
LONGEST_OGG_PAGE = 65_307
LONGEST_MP3_FRAME = 2_881
UNKNOWN_WAV_SIZE = 0x7FFF_0000  # Programs that write to a pipe put some number above this.
# The headers in an MP3's first frame, as far as the number of bytes that the encoder wrote.
MP3_SIZE = re.compile(rb"(?:(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}|VBRI\0\x01.{4})(.{4})", re.S)


@dataclass(frozen=True)
class Signal:
    """The same for two files that differ only in their tags and pictures."""

    hash: str
    opening_hash: str  # Also the same for a file and a part of it that was cut short.
    duration_s: float
    is_cut_short: bool


def read_signal(path: Path) -> Signal:
    """Raises UnreadableAudioError."""
    with open_audio(path) as container, path.open("rb") as file:
        codec = container.streams.audio[0].codec_context
        digest = hashlib.sha256(f"{codec.codec.canonical_name} {codec.sample_rate}".encode())
        opening: dict[bytes, None] = {}
        is_opening, first, last = True, None, None
        for last, data in _packets(container, file):
            if first is None:
                first = last
            if is_opening:
                opening[bytes(data)] = None
                is_opening = (
                    len(opening) < OPENING_PACKETS and sum(map(len, opening)) < OPENING_BYTES
                )
            digest.update(data)
        duration_s, is_cut_short = (
            (0.0, False) if first is None or last is None else _extent(container, file, first, last)
        )
    opening_hash = hashlib.sha256(b"".join(opening)).hexdigest()
    return Signal(digest.hexdigest(), opening_hash, duration_s, is_cut_short)


def begins_with(whole: Path, part: Path) -> bool:
    """Whether `part` is `whole` as far as it goes. Its last packet may be broken."""
    with (
        open_audio(whole) as long,
        whole.open("rb") as long_file,
        open_audio(part) as short,
        part.open("rb") as short_file,
    ):
        rest = _packets(short, short_file)
        for (_, ours), (_, theirs) in zip(_packets(long, long_file), rest, strict=False):
            if bytes(ours) != bytes(theirs):
                break
        return next(rest, None) is None


def lacks_its_index(path: Path) -> bool:
    """Whether this is an MP4 file that ends within one of its parts. The index is often last."""
    size = end = 0
    with suppress(OSError), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        while len(box := _read(file, end, 16)) == 16 and (end or box[4:8] == b"ftyp"):
            length = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
            if length < 8:
                break
            end += length
    return end > size


def demuxer_of(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def _packets(
    container: InputContainer, file: BinaryIO
) -> Iterator[tuple["av.Packet[av.AudioStream]", memoryview]]:
    """Yield each packet, and those of its bytes that are sound."""
    end = _before_closing_tags(file) if demuxer_of(container) in OPEN_ENDED else None
    with suppress(av.FFmpegError):  # What came before a fault still plays.
        for packet in container.demux(container.streams.audio[0]):
            size = packet.size if end is None else min(packet.size, end - (packet.pos or 0))
            if size > 0:
                yield packet, memoryview(packet)[:size]


def _before_closing_tags(file: BinaryIO) -> int:
    """Return the file's size without the ID3, APE and Lyrics3 tags at its end."""
    end = os.fstat(file.fileno()).st_size
    while end > 128:
        tail = _read(file, end - 128, 128)
        if tail[-32:].startswith(b"APETAGEX"):
            has_header = tail[-9] >> 7
            length = int.from_bytes(tail[-20:-16], "little") + 32 * has_header
        elif tail[-10:].startswith(b"3DI\4"):
            length = 20 + sum(byte << 7 * n for n, byte in enumerate(reversed(tail[-4:])))
        elif tail.endswith(b"LYRICS200") and tail[-15:-9].isdigit():
            length = int(tail[-15:-9]) + 15
        else:
            length = 128 * tail.startswith(b"TAG")
        if not 0 < length < end:
            break
        end -= length
    return end


def _extent(
    container: InputContainer,
    file: BinaryIO,
    first: "av.Packet[av.AudioStream]",
    last: "av.Packet[av.AudioStream]",
) -> tuple[float, bool]:
    """Return the seconds that the file holds, and whether its own header shows that it had more."""
    stream, demuxer = container.streams.audio[0], demuxer_of(container)
    stated_s = (container.duration or 0) / av.time_base
    if demuxer == "ogg":  # It states no length: FFmpeg reads that from the last page.
        return stated_s, _ends_within_a_page(file)
    if last.pts is None or not stream.time_base:
        return stated_s, False
    held_s = float((last.pts + (last.duration or 0) - (first.pts or 0)) * stream.time_base)

    start = first.pos or 0
    # A download that reserves its space first leaves zeros where it has yet to write.
    held_bytes = (last.pos or 0) + len(bytes(last).rstrip(b"\0")) - start
    if demuxer == "wav":
        size = int.from_bytes(_read(file, start - 4, 4), "little")
        held_bytes = os.fstat(file.fileno()).st_size - start
        promised_s = held_s * size / held_bytes if size < UNKNOWN_WAV_SIZE else 0
    elif demuxer == "mp3":  # Without a header, the stated length is a guess from the first frames.
        header = MP3_SIZE.search(
            _read(file, start - LONGEST_MP3_FRAME, min(start, LONGEST_MP3_FRAME))
        )
        size = int.from_bytes(header[1]) if header else 0
        promised_s = min(stated_s, held_s * size / max(held_bytes, 1))
    elif demuxer == "aac":  # It never has one.
        promised_s = 0
    elif stream.duration:
        promised_s = float(stream.duration * stream.time_base)
    else:  # A film's picture may outlast its sound.
        promised_s = stated_s if len(container.streams) == 1 else 0
    allowed_s = max(min(MOST_MISSING_S, MOST_MISSING_SHARE * promised_s), ROUNDING_S)
    duration_s = stated_s if abs(stated_s - held_s) <= ROUNDING_S else held_s
    return duration_s, promised_s - held_s > allowed_s


def _ends_within_a_page(file: BinaryIO) -> bool:
    """A recording of a radio stream has no last page either, but stops between two pages."""
    end = _before_closing_tags(file)
    tail = _read(file, end - 2 * LONGEST_OGG_PAGE, min(end, 2 * LONGEST_OGG_PAGE))
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return True
    length, is_last = 27 + page[26] + sum(page[27 : 27 + page[26]]), page[5] & 4
    return len(page) < length if is_last else len(page) != length


def _read(file: BinaryIO, start: int, count: int) -> bytes:
    file.seek(max(start, 0))
    return file.read(count)
