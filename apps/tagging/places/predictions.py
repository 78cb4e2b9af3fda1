"""From the places and their labels in the database to their predictions."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from apps.catalog.models import Place
from apps.core.staging import Staging
from apps.jobs.progress import Progress
from apps.tagging.agreement import Flags
from apps.tagging.models import Prediction, Tag
from apps.tagging.places import encoder
from apps.tagging.places.checks import Reader, check_by_words
from apps.tagging.places.records import records_of, store_verdicts
from apps.tagging.places.suggestions import Labels, suggest
from apps.tagging.profiles import load_opposed, load_profiles


def refresh_predictions(progress: Progress) -> None:
    """Check every place again, and suggest its tags."""
    records = records_of(Place.objects.all())
    if not records:
        return
    if not encoder.is_installed(settings.MODEL_DIR):  # No place waits for the download.
        check_by_words(records)
        if all(record.is_demo for record in records):  # The demo comes with its tags.
            return

    reader = Reader(progress)
    # The ranking job checks new places from the first onwards, so this one begins with the last.
    records.reverse()
    meanings, verdicts = reader.read(records)
    reader.store.forget_others()
    store_verdicts(records, verdicts, by_model=True)

    progress.begin("Suggesting tags for places")
    place_ids = [record.pk for record in records]
    tags = list(Tag.objects.active())
    evidence = load_profiles("place", place_ids, tags).evidence
    shares, weights = evidence.training_labels()
    weights[[record.is_demo for record in records]] = 0
    scores, chosen = suggest(
        [record.facts for record in records],
        meanings,
        [r.sensitivity or v.sensitivity for r, v in zip(records, verdicts, strict=True)],
        [tag.word for tag in tags],
        load_opposed(tags),
        Labels(shares, weights, evidence.best & evidence.human),
    )
    _store(place_ids, tags, scores, chosen, progress)


def _store(
    place_ids: Sequence[int],
    tags: Sequence[Tag],
    scores: NDArray[np.float64],
    chosen: Flags,
    progress: Progress,
) -> None:
    """Write the predictions that differ from those stored."""
    stored = Prediction.objects.exclude(place=None)
    old_scores = dict(stored.values_list("place", "probabilities"))
    old_tags = dict(stored.values_list("place", "predicted"))
    keys = [str(tag.pk) for tag in tags]

    changed = {}
    for place_id, row, flags in zip(
        place_ids, scores.round(2).tolist(), chosen.tolist(), strict=True
    ):
        probabilities = dict(zip(keys, row, strict=True))
        predicted = sorted(tag.pk for tag, flag in zip(tags, flags, strict=True) if flag)
        if (probabilities, predicted) != (old_scores.get(place_id), old_tags.get(place_id)):
            changed[place_id] = Prediction(
                place_id=place_id, probabilities=probabilities, predicted=predicted
            )
    if not changed:
        return

    with closing(Staging()) as staging:
        staging.upsert([*changed.values()], ["probabilities", "predicted"], (Place, "place_id"))
        staging.apply()
    retagged = sum(new.predicted != old_tags.get(pk, []) for pk, new in changed.items())
    progress.count("places with new suggestions", retagged)
