"""Finding the audio in a folder."""

import os
from pathlib import Path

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
