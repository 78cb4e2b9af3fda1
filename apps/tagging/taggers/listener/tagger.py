"""The listener as a Tagger."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from apps.catalog.audio.samples import read_excerpt
from apps.jobs.progress import Progress
from apps.tagging.taggers.base import Analysis, Floats, Labels
from apps.tagging.taggers.listener.embedding import Embedder
from apps.tagging.taggers.listener.labels import is_speech, suggest_genre, suggest_voice
from apps.tagging.taggers.listener.learner import ListenerModel, learn
from apps.tagging.taggers.listener.loudness import level, loudness_lufs, without_gaps
from apps.tagging.taggers.listener.spectrogram import RATE
from apps.tagging.taggers.listener.weights import obtain_checkpoints
from apps.tagging.taggers.listener_vector import unpack


class ListenerTagger:
    """The default tagger. Raises ExpectedError if it can neither find nor fetch its weights."""

    extractor = Embedder.VERSION

    def __init__(self, model_dir: Path, progress: Progress) -> None:
        self._embedder = Embedder(obtain_checkpoints(model_dir, progress))

    def analyse(self, path: Path) -> Analysis:
        excerpt = read_excerpt(path)
        if not excerpt.flaw:
            # What remains may have a flaw of its own: it may be brief, or have been ultrasound.
            excerpt = replace(excerpt, samples=without_gaps(excerpt.at(RATE)), rate=RATE)
        if flaw := excerpt.flaw:
            return Analysis(flaw)

        sound = level(excerpt.samples)
        loudness = loudness_lufs(sound.power) - sound.gain_db + excerpt.downmix_loss_db
        vector = self._embedder.embed(sound)
        features = unpack(vector)
        if is_speech(features):
            return Analysis("speech", loudness_lufs=loudness, voice="voice")
        return Analysis("music", vector, loudness, suggest_genre(features), suggest_voice(features))

    def fit(self, vectors: Floats, labels: Labels) -> ListenerModel:
        return learn(vectors, labels)

    def load(self, arrays: Mapping[str, np.ndarray]) -> ListenerModel:
        return ListenerModel.from_arrays(arrays)
