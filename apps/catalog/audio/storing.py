"""Keeping audio, named by its hash, beside a copy that browsers can play."""

from pathlib import Path

import av
from django.core.files import File

from apps.catalog.audio.decoding import UnreadableAudioError, frames, open_audio
from apps.catalog.audio.probing import AudioFile
from apps.catalog.models import Track
from apps.catalog.storage import media
from apps.catalog.storage.base import StorageError
from apps.catalog.storage.checksums import with_checksum
from apps.catalog.storage.scratch import scratch_folder


def new_track(file: AudioFile, *, store: bool = True) -> Track:
    """Store the audio, unless this is a dry run, and return an unsaved track for it."""
    stem = f"audio/{file.hash[:2]}/{file.hash}"
    original = playable = stem + file.suffix
    if store:
        if not file.plays_in_browsers:
            playable = _store_playable_copy(file.path, f"{stem}.playable.flac")
        try:
            with file.path.open("rb") as content:
                media.put(original, content)
        except StorageError:
            if playable != original:
                media.delete(playable)
            raise
    return Track(
        title=file.tags.get("title", Path(file.name).stem)[:500],
        audio=original,
        playable_audio=playable,
        audio_hash=file.hash,
        file_name=file.name,
        duration_s=file.duration_s,
    )


def _store_playable_copy(source: Path, name: str) -> str:
    with scratch_folder() as folder:
        _transcode(source, copy := folder / "copy.flac")
        with copy.open("rb") as content:
            name = with_checksum(name, File(content).chunks())
            content.seek(0)
            media.put(name, content)
    return name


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
