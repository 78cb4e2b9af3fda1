"""Opening audio files. The content decides the format, never the name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from apps.core.exceptions import ExpectedError

# Only formats that hold their own sound: a playlist would make the decoder open other files.
DEMUXERS = "aac,aiff,ape,asf,au,caf,dsf,flac,matroska,mov,mp3,mpc,mpc8,ogg,tta,w64,wav,wv"


class UnreadableAudioError(ExpectedError):
    """The file holds no sound that can be decoded. The caller adds the file's name."""


@contextmanager
def open_audio(path: Path, *, exact_seek: bool = False) -> Iterator[InputContainer]:
    """Open a file that has at least one audio stream.

    A seek in an MP3 lands only near its mark. With `exact_seek`, it reads all the way there.
    """
    options = {"format_whitelist": DEMUXERS} | ({} if exact_seek else {"fflags": "+fastseek"})
    try:
        # Given a descriptor, FFmpeg sees no file name, and reads without calling back into Python.
        with (
            path.open("rb") as file,
            av.open(
                "fd:",
                "r",
                container_options={"fd": str(file.fileno()), **options},
                metadata_errors="replace",
            ) as container,
        ):
            if not container.streams.audio:
                raise UnreadableAudioError("it has no audio")
            yield container
    except av.FFmpegError as error:
        raise UnreadableAudioError("it is damaged, or not an audio file") from error
    except OSError as error:
        raise UnreadableAudioError(f"it cannot be read ({error.strerror})") from error


def frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Yield the first audio stream's frames, passing over damaged ones as a player would."""
    stream = container.streams.audio[0]
    try:
        for packet in container.demux(stream):
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                continue
    except av.FFmpegError:
        return  # The file is cut short: what came before still plays.
