"""From the places and their labels in the database to their predictions."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from apps.catalog.models import Place
from apps.catalog.signals import announce
from apps.jobs.progress import Progress
from apps.tagging.agreement import Flags
from apps.tagging.models import Prediction, Tag
from apps.tagging.places.suggesting import Facts, Labels, suggest, texts_of
from apps.tagging.places.vectors import refresh_vectors
from apps.tagging.profiles import load_opposed, load_profiles
from apps.tagging.signals import predictions_changed

MAX_PLACES_NAMED = 50  # Changes to more places than this shift every tag's weight.


def refresh_predictions(progress: Progress) -> None:
    rows = list(Place.objects.order_by("pk").values_list("pk", "is_demo", *Facts._fields))
    if not rows:
        return
    place_ids = [row[0] for row in rows]
    is_demo = np.array([row[1] for row in rows])
    places = [Facts(*row[2:]) for row in rows]

    texts = texts_of(places)
    vectors = dict(zip(texts, refresh_vectors(texts, progress), strict=True))

    progress.begin("Suggesting tags for places")
    tags = list(Tag.objects.active())
    evidence = load_profiles("place", place_ids, tags).evidence
    shares, weights = evidence.training_labels()
    weights[is_demo] = 0
    labels = Labels(shares, weights, evidence.human)
    words = [tag.word for tag in tags]
    scores, chosen = suggest(places, vectors, words, load_opposed(tags), labels)
    _store(place_ids, tags, scores, chosen, progress)


def _store(
    place_ids: Sequence[int],
    tags: Sequence[Tag],
    scores: NDArray[np.float64],
    chosen: Flags,
    progress: Progress,
) -> None:
    """Write the predictions that differ from those stored, and announce any change of tags."""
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

    with transaction.atomic():
        remaining = sorted(changed.keys() & set(Place.objects.values_list("pk", flat=True)))
        Prediction.objects.bulk_create(
            [changed[place_id] for place_id in remaining],
            update_conflicts=True,
            unique_fields=["place"],
            update_fields=["probabilities", "predicted"],
        )
        if retagged := [pk for pk in remaining if changed[pk].predicted != old_tags.get(pk, [])]:
            named = retagged if len(retagged) <= MAX_PLACES_NAMED else None
            announce(predictions_changed, place_ids=named, tracks=False)
    progress.count("places with new suggestions", len(retagged))
