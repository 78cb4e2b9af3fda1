"""Keeping audio in the data folder, named by its hash, beside a copy that browsers can play."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import av
from django.core.files.storage import default_storage

from apps.catalog.audio.decoding import UnreadableAudioError, frames, open_audio
from apps.catalog.audio.probing import AudioFile
from apps.catalog.models import Track


def new_track(file: AudioFile, *, store: bool = True) -> Track:
    """Store the audio, unless this is a dry run, and return an unsaved track for it."""
    stem = f"audio/{file.hash[:2]}/{file.hash}"
    original = stem + file.suffix
    playable = original if file.plays_in_browsers else f"{stem}.playable.flac"
    if store:
        if playable != original:
            _write(playable, lambda target: _transcode(file.path, target))
        _write(original, lambda target: shutil.copyfile(file.path, target))
    return Track(
        title=file.tags.get("title", Path(file.name).stem)[:500],
        audio=original,
        playable_audio=playable,
        audio_hash=file.hash,
        file_name=file.name,
        duration_s=file.duration_s,
    )


def _write(name: str, fill: Callable[[Path], object]) -> None:
    """Write aside and rename, so that a stored file is always whole."""
    target = Path(default_storage.path(name))
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=target.parent, suffix=".part")
    os.close(descriptor)
    try:
        fill(Path(draft))
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)


def _transcode(source: Path, target: Path) -> None:
    """FLAC loses nothing, and encodes several times faster than MP3 or AAC."""
    with open_audio(source) as container, av.open(str(target), "w", format="flac") as output:
        audio = container.streams.audio[0]
        layout = "mono" if audio.channels == 1 else "stereo"
        stream = output.add_stream("flac", rate=min(audio.rate, 48_000), layout=layout)
        assert isinstance(stream, av.AudioStream)
        try:
            for frame in frames(container):
                frame.pts = None
                output.mux(stream.encode(frame))
        except ValueError as error:
            raise UnreadableAudioError("its format changes midway") from error
        output.mux(stream.encode(None))
