"""Telling speech from music. Music taken for speech loses its tags, so every sign must agree."""

from collections.abc import Mapping


def is_speech(features: Mapping[str, float]) -> bool:
    has_voice = features["msd:instrumental"] < -4
    pauses_between_words = features["articulation"] > 1.8
    keeps_no_scale = features["intonation"] < 0.15
    holds_no_note = features["note change"] > 0.4
    keeps_no_beat = features["pulse"] < 0.3
    return has_voice and pauses_between_words and keeps_no_scale and holds_no_note and keeps_no_beat
