"""Audio in each format, and what taggers and broken downloads make of it."""

import io

import av
import numpy as np
from PIL import Image

RATE = 48_000
# By name: the container, the codec and the container's options.
FORMATS = {
    "mp3": ("mp3", "libmp3lame", {}),
    "plain.mp3": ("mp3", "libmp3lame", {"write_xing": "0"}),
    "flac": ("flac", "flac", {}),
    "opus": ("ogg", "libopus", {}),
    "m4a": ("mp4", "aac", {"movflags": "faststart"}),
    "late.m4a": ("ipod", "aac", {}),
    "alac.m4a": ("ipod", "alac", {"movflags": "faststart"}),
    "wav": ("wav", "pcm_s16le", {}),
    "aiff": ("aiff", "pcm_s16be", {}),
    "aac": ("adts", "aac", {}),
    "webm": ("webm", "libopus", {}),
    "wv": ("wv", "wavpack", {}),
}


def record(path, seed=0, seconds=6):
    """Write noise in the format that the name ends with."""
    container, codec, options = FORMATS[path.name.partition(".")[2]]
    noise = np.random.default_rng(seed).integers(-3000, 3000, (1, int(seconds * RATE)), np.int16)
    frame = av.AudioFrame.from_ndarray(noise, layout="mono")
    frame.rate, frame.pts = RATE, 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", container, container_options=options) as output:
        stream = output.add_stream(codec, RATE, layout="mono")
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def retag(source, target, cover=False, **tags):
    """Write the same packets into a new file, with these tags."""
    target.parent.mkdir(parents=True, exist_ok=True)
    container = FORMATS.get(source.name.partition(".")[2], [None])[0]
    with av.open(str(source)) as old, av.open(str(target), "w", container) as new:
        new.metadata.update(tags)
        stream = new.add_stream_from_template(old.streams.audio[0])
        if cover:
            picture = new.add_stream("png", width=64, height=64, pix_fmt="rgb24")
            picture.disposition = av.stream.Disposition.attached_pic
            image = av.VideoFrame.from_image(Image.new("RGB", (64, 64), "teal"))
            new.mux([*picture.encode(image), *picture.encode(None)])
        for packet in old.demux(old.streams.audio[0]):
            if packet.size:
                packet.stream = stream
                new.mux(packet)
    return target


def cut(source, target, share=0.5):
    data = source.read_bytes()
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(data[: int(len(data) * share)])
    return target


def id3v1(title):
    return b"TAG" + title.encode().ljust(125, b"\0")


def ape_tag(has_header=True):
    """An APEv2 tag with a cover, in whose bytes a reader of MP3 finds frames."""
    noise = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
    Image.fromarray(noise).save(cover := io.BytesIO(), "JPEG", quality=95)
    value = b"cover.jpg\0" + cover.getvalue()
    item = len(value).to_bytes(4, "little") + b"\2\0\0\0Cover Art (Front)\0" + value

    def mark(flags):
        numbers = (2000, len(item) + 32, 1, flags, 0, 0)
        return b"APETAGEX" + b"".join(number.to_bytes(4, "little") for number in numbers)

    return mark(0xA000_0000) + item + mark(0x8000_0000) if has_header else item + mark(0)
