"""What the default tagger's two benchmarks share."""

import os
from pathlib import Path

import numpy as np

from apps.jobs.progress import Progress, TerminalProgress
from apps.tagging.autotag.labelled_folder import labels_of, read_labelled_folder
from apps.tagging.taggers.base import Labels
from apps.tagging.taggers.listener import ListenerTagger

SAMPLE_DATA = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", "../shared/data"))
MODEL_DIR = Path(os.environ.get("PLACEMUSIC_MODEL_DIR", ".cache/models"))


def open_tagger() -> ListenerTagger:
    return ListenerTagger(MODEL_DIR, TerminalProgress())


def read_emotify() -> tuple[list[Path], Labels, np.ndarray]:
    """Return the clips, their vote shares with the number of voters, and their folds."""
    folder = SAMPLE_DATA / "emotify"
    votes = read_labelled_folder(folder / "audio", folder / "votes.csv", Progress())
    files = read_labelled_folder(folder / "audio", folder / "labels.csv", Progress())
    return [file.path for file in files], labels_of(votes), np.array([file.fold for file in files])


def some(labels: Labels, rows: np.ndarray | slice) -> Labels:
    return Labels(labels.words, labels.shares[rows], labels.weights[rows])
