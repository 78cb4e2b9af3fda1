"""Writing a model's predictions."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np
from django.db import transaction

from apps.catalog.models import Sound, Track
from apps.core.batches import batches
from apps.core.staging import Staging
from apps.jobs.progress import Progress
from apps.tagging.autotag.analyses import READ_AT_ONCE, Analyses
from apps.tagging.autotag.examples import human_profile_size
from apps.tagging.models import ModelVersion, Prediction
from apps.tagging.models.taggers import HUMAN_PROFILE_SIZE
from apps.tagging.taggers.base import Floats, Model
from apps.tagging.taggers.thresholds import threshold_for_size

DECIMALS = 4


def apply(version: ModelVersion, model: Model, analyses: Analyses, progress: Progress) -> None:
    """Predict for every track if the model is new, and otherwise for the tracks that are.

    All that changed is written in one transaction, so readers never see two models mixed.
    """
    tracks = analyses.music()
    if version.is_applied:
        tracks = tracks.filter(predictions=None)
    hash_of = dict(tracks.values_list("pk", "audio_hash"))
    if not hash_of:
        return
    probabilities = _predict(model, analyses, list(hash_of.values()), progress)
    if not version.is_applied:
        version.threshold = _threshold(version, model, probabilities, progress)
    tag_ids = [version.tag_ids[word] for word in model.words]
    rows = list(_changed_rows(list(hash_of), tag_ids, probabilities, version.threshold))

    with closing(Staging()) as staging:
        staging.upsert(rows, ["probabilities", "predicted"], (Track, "track_id"))
        with transaction.atomic():
            staging.apply()
            version.is_applied = True
            version.save(update_fields=["is_applied", "threshold"])
    progress.count("tagged", len(rows))


def forget_non_music() -> int:
    return Prediction.objects.filter(track__sound__in=set(Sound) - {Sound.MUSIC}).delete()[0]


def _predict(
    model: Model, analyses: Analyses, audio_hashes: Sequence[str], progress: Progress
) -> Floats:
    progress.begin("Predicting tags", len(audio_hashes))
    parts = []
    for part in batches(audio_hashes, READ_AT_ONCE):
        parts.append(model.predict(analyses.vectors(part)))
        progress.advance(len(parts[-1]))
    return np.concatenate(parts).round(DECIMALS)


def _threshold(
    version: ModelVersion, model: Model, probabilities: Floats, progress: Progress
) -> float:
    size = version.profile_size
    if size == HUMAN_PROFILE_SIZE and (size := human_profile_size()) is None:
        progress.note("No track has agreed tags to measure, so the usual threshold applies.")
    if size is None:
        return model.threshold
    threshold = round(threshold_for_size(probabilities, size), DECIMALS)
    progress.note(f"A threshold of {threshold} comes nearest to {size:.1f} tags a track.")
    return threshold


def _changed_rows(
    track_ids: Sequence[int], tag_ids: Sequence[int], probabilities: Floats, threshold: float
) -> Iterator[Prediction]:
    keys = [str(tag_id) for tag_id in tag_ids]
    for start in range(0, len(track_ids), READ_AT_ONCE):
        part = slice(start, start + READ_AT_ONCE)
        stored = Prediction.objects.filter(track__in=track_ids[part])
        held = {pk: row for pk, *row in stored.values_list("track", "probabilities", "predicted")}
        decimals = probabilities[part].astype(float).round(DECIMALS).tolist()
        for track_id, row in zip(track_ids[part], decimals, strict=True):
            by_tag = dict(zip(keys, row, strict=True))
            predicted = sorted(pk for pk, p in zip(tag_ids, row, strict=True) if p >= threshold)
            if held.get(track_id) != [by_tag, predicted]:
                yield Prediction(track_id=track_id, probabilities=by_tag, predicted=predicted)
