"""Reading the game's words, the tagger's vectors and the tracks' tags."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np
from django.db.models import QuerySet

from apps.catalog.models import Sound, Track
from apps.catalog.playback import Voice
from apps.core.arrays import Arrays
from apps.core.batches import batches
from apps.game.models import TrackWord
from apps.search.scoring.audio import Vector
from apps.search.scoring.blend import Evidence
from apps.search.scoring.sounds import (
    HEARD_FROM,
    SOUNDS,
    Floats,
    SoundIndex,
    mark_voice,
    sound_strengths,
)
from apps.search.scoring.words import Description
from apps.tagging.models import StoredAnalysis, Tag, TaggerName
from apps.tagging.profiles import load_probabilities, load_profiles
from apps.tagging.taggers.listener_vector import NAMES

TRACKS_AT_ONCE = 2000


def evidence_of(tracks: Sequence[Track], *, with_audio: bool = True) -> list[Evidence]:
    """Return what is known of a few tracks."""
    words = dict(descriptions(TrackWord.objects.filter(track__in=tracks)))
    hashes = [track.audio_hash for track in tracks]
    heard = dict(vectors(embeddings().filter(audio_hash__in=hashes))) if with_audio else {}
    return [Evidence(words.get(track.pk, {}), heard.get(track.audio_hash)) for track in tracks]


def descriptions(words: QuerySet[TrackWord]) -> Iterator[tuple[int, Description]]:
    """Yield the id and the description of each track that has any of these words."""
    rows = words.order_by("track_id")
    columns = rows.values_list("track_id", "category", "key", "count")
    for track_id, group in groupby(columns.iterator(), itemgetter(0)):
        description: dict[str, dict[str, int]] = defaultdict(dict)
        for _, category, key, count in group:
            description[category][key] = count
        yield track_id, dict(description)


def embeddings() -> QuerySet[StoredAnalysis]:
    """Return the default tagger's analyses of music, by the extractor that it used last."""
    analyses = StoredAnalysis.objects.filter(tagger=TaggerName.DEFAULT, sound=Sound.MUSIC)
    return analyses.filter(extractor=analyses.order_by("-pk").values("extractor")[:1])


def vectors(analyses: QuerySet[StoredAnalysis]) -> Iterator[tuple[str, Vector]]:
    for audio_hash, vector in analyses.values_list("audio_hash", "vector").iterator():
        yield audio_hash, np.frombuffer(vector or b"", "<f4")


def read_qualities() -> Arrays:
    """Return the arrays of a SoundIndex of all music."""
    tags = list(Tag.objects.active())
    music = Track.objects.filter(sound=Sound.MUSIC).order_by("audio_hash")
    ids: list[int] = []
    lots = [np.zeros((0, len(SOUNDS) + len(tags)), np.float16)]
    for tracks in batches(music.values_list("pk", "audio_hash", "voice"), TRACKS_AT_ONCE):
        some, hashes, voices = zip(*tracks, strict=True)
        ids += some
        lots.append(np.hstack([_sounds(hashes, voices), _tagged(some, tags)]).astype(np.float16))
    keys = [*SOUNDS, *(str(tag.pk) for tag in tags)]
    return SoundIndex.pack(ids, keys, np.ascontiguousarray(np.concatenate(lots).T))


def _sounds(hashes: Sequence[str], voices: Sequence[str]) -> Floats:
    heard = dict(vectors(embeddings().filter(audio_hash__in=hashes)))
    rows = [row for row, key in enumerate(hashes) if len(heard.get(key, ())) == len(NAMES)]
    strengths = np.zeros((len(hashes), len(SOUNDS)), np.float32)
    if rows:
        strengths[rows] = sound_strengths(np.array([heard[hashes[row]] for row in rows]))
    for voice in Voice:
        mark_voice(strengths, np.array(voices) == voice.value, has_voice=voice == Voice.VOICE)
    return strengths


def _tagged(ids: Sequence[int], tags: Sequence[Tag]) -> Floats:
    """People settle which tags a track has. To grade them, the tagger counts as one more voter."""
    evidence = load_profiles("track", ids, tags).evidence
    guessed = np.nan_to_num(load_probabilities("track", ids, tags), nan=0.5)
    shares = (evidence.chosen + guessed) / (evidence.offered + 1)
    strengths = np.where(evidence.curator > 0, 1, shares.clip(HEARD_FROM))
    return (evidence.best * strengths).astype(np.float32)
