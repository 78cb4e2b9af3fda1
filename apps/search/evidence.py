"""Reading the game's words and the tagger's vectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np
from django.db.models import QuerySet

from apps.catalog.models import Sound, Track
from apps.game.models import TrackWord
from apps.search.scoring.audio import Vector
from apps.search.scoring.blend import Evidence
from apps.search.scoring.words import Description
from apps.tagging.models import StoredAnalysis, TaggerName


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
