"""Giving tracks words and vectors."""

from collections import Counter

import numpy as np

from apps.game.models import TrackWord
from apps.game.word_match import key
from apps.tagging.models import StoredAnalysis


def describe(track, **words):
    """Replace the track's words, given as `genre="pop, pop, rock"`."""
    track.words.all().delete()
    TrackWord.objects.bulk_create(
        TrackWord(track=track, category=category, key=key(label), label=label, count=count)
        for category, labels in words.items()
        for label, count in Counter(labels.split(", ")).items()
    )
    return track


def analyse(track, *vector, tagger="default", extractor="listener-1"):
    StoredAnalysis.objects.create(
        audio_hash=track.audio_hash,
        tagger=tagger,
        extractor=extractor,
        sound="music",
        vector=np.array(vector, "<f4").tobytes(),
    )
    return track
