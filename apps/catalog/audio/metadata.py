"""Finding audio files, and what each is: its identity, length, tags, and whether it plays."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from apps.catalog.audio.decoder import UnreadableAudioError, frames, open_audio
from apps.catalog.audio.packets import Signal, demuxer_of, lacks_its_index, read_signal
from apps.catalog.audio.tags import Tags, read_tags
from apps.core.names import tidy

MAX_BYTES = 4 * 2**30

# (container, codec) pairs that every browser plays, and the suffix that each is stored by.
# Ogg and WebM are not among them: an iPhone needs iOS 18.4 for Ogg.
PLAYABLE = {
    ("flac", "flac"): ".flac",
    ("mov", "aac"): ".m4a",
    ("mp3", "mp3"): ".mp3",
    ("wav", "pcm_s16le"): ".wav",
    ("wav", "pcm_s24le"): ".wav",
}


@dataclass(frozen=True)
class AudioFile:
    path: Path
    name: str
    hash: str  # Of all its bytes.
    signal: Signal
    suffix: str  # From the content, whatever the name says.
    plays_in_browsers: bool
    tags: Tags


def content_hash(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UnreadableAudioError(f"it is larger than {MAX_BYTES // 2**30} GB")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UnreadableAudioError(f"it cannot be read ({error.strerror})") from error


def display_name(path: Path) -> str:
    """Return the file's name as text, even if its bytes are not valid UTF-8."""
    return tidy(os.fsencode(path.name).decode(errors="replace"))


def probe(path: Path, audio_hash: str, name: str = "") -> AudioFile:
    """Describe a file that plays. Raises UnreadableAudioError for one that does not.

    `name` is what it was called, if it was saved under another.
    """
    try:
        return _probe(path, audio_hash, name or display_name(path))
    except UnreadableAudioError:
        if lacks_its_index(path):
            raise UnreadableAudioError("it is cut short, and does not play") from None
        raise


def _probe(path: Path, audio_hash: str, name: str) -> AudioFile:
    with open_audio(path) as container:
        stream = container.streams.audio[0]
        if next(frames(container), None) is None:
            raise UnreadableAudioError("it holds no sound")
        demuxer = demuxer_of(container)
        suffix = PLAYABLE.get((demuxer, stream.codec.canonical_name))
        return AudioFile(
            path=path,
            name=name,
            hash=audio_hash,
            signal=read_signal(path),
            suffix=suffix or {"mov": ".m4a", "matroska": ".mka"}.get(demuxer, f".{demuxer}"),
            plays_in_browsers=suffix is not None,
            tags=read_tags(container, path, name),
        )


# Only to pass over covers, playlists and notes: what a file really holds is read from its content.
SUFFIXES = {
    *(".aac", ".aif", ".aifc", ".aiff", ".alac", ".ape", ".au", ".caf", ".dsf", ".flac", ".m4a"),
    *(".m4b", ".mka", ".mp2", ".mp3", ".mp4", ".mpc", ".oga", ".ogg", ".opus", ".tta", ".w64"),
    *(".wav", ".weba", ".webm", ".wma", ".wv"),
}


def audio_files(folder: Path) -> list[Path]:
    """Return the audio files at any depth, in a fixed order, without hidden ones."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.suffix.lower() in SUFFIXES and path.is_file())
