"""Builders for catalogues that the auto-tagger can work on."""

from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage

from apps.jobs.progress import Progress
from apps.jobs.runner import run_here
from apps.tagging.jobs import autotag
from apps.tagging.models import Prediction, StoredAnalysis
from apps.tagging.taggers.paper import PaperTagger
from tests.factories import decide, make_track, write_tune


def run(tagger="paper", **arguments):
    return run_here(autotag, Progress(), tagger=tagger, **arguments)


def audio_of(track):
    return Path(default_storage.path(track.audio.name))


def recorded_track(seed, seconds=4.0, **fields):
    track = make_track(f"Tune {seed}", audio=f"audio/{seed}.wav", **fields)
    write_tune(audio_of(track), seed, seconds)
    return track


def two_labelled_recordings():
    calm, other = recorded_track(0), recorded_track(1)
    decide(calm, "Calm")
    decide(other, rejected="Calm")
    return calm, other


def analysed_track(number, **fields):
    """Make a track whose stored vector shows whether its number is even."""
    track = make_track(f"Track {number}", performer=f"Artist {number // 4}", **fields)
    vector = np.random.default_rng(number).normal(number % 2, 0.4, 4)
    StoredAnalysis.objects.create(
        audio_hash=track.audio_hash,
        tagger="paper",
        extractor=PaperTagger.extractor,
        sound="music",
        vector=vector.astype("<f4").tobytes(),
    )
    return track


def labelled_library(numbers, *, misleading=False, **fields):
    """Make tracks of which the even ones are Calm, or the odd ones if the labels mislead."""
    tracks = [analysed_track(number, **fields) for number in numbers]
    for number, track in zip(numbers, tracks, strict=True):
        decide(track, **{"accepted" if number % 2 == misleading else "rejected": "Calm"})
    return tracks


def probabilities():
    return dict(Prediction.objects.values_list("track__title", "probabilities"))
