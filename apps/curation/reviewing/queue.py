"""The stored order of the review queue. A job works it out, so that a page only reads an index."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from apps.catalog.models import Place, Track
from apps.curation.reviewing.models import Question
from apps.curation.reviewing.priority import Floats, priorities, unreviewed
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.recommendations.models import Ranking
from apps.tagging.models import Prediction
from apps.tagging.profiles import Kind, Profiles, load_profiles

MODELS: dict[Kind, type[Place | Track]] = {"place": Place, "track": Track}
HEARD = 10  # How far down a place's list its listeners get.
UNKNOWN_PROBABILITY = 0.5  # For a model-labelled tag that no learner has scored.
SAVED_AT_ONCE = 2000


def awaiting_review(kind: Kind) -> QuerySet[Question]:
    """Return a row for each place or track that waits, the most worthwhile first."""
    return Question.objects.filter(**{f"{kind}__isnull": False}).order_by("-priority", f"{kind}_id")


@job("Order the review queue", Queue.ANALYSIS)
def order_queue(progress: Progress, kind: Kind) -> None:
    progress.begin(f"Weighing the tags of {kind}s")
    wanted = _priorities(kind)
    stored = dict(awaiting_review(kind).values_list(kind, "priority"))
    # Priorities are rounded, so that one more answer rewrites few rows.
    changed = (pk for pk in stored.keys() | wanted.keys() if stored.get(pk) != wanted.get(pk))
    while batch := list(islice(changed, SAVED_AT_ONCE)):
        with transaction.atomic():
            Question.objects.filter(**{f"{kind}__in": batch}).delete()
            remaining = MODELS[kind].objects.filter(pk__in=batch).values_list("pk", flat=True)
            Question.objects.bulk_create(
                Question(priority=wanted[pk], **{f"{kind}_id": pk})
                for pk in remaining
                if pk in wanted
            )
    progress.count(f"{kind}s awaiting review", len(wanted))


def _priorities(kind: Kind) -> dict[int, float]:
    items = Track.objects.music() if kind == "track" else Place.objects.all()
    is_demo = dict(items.order_by().values_list("pk", "is_demo"))
    item_ids = list(is_demo)
    profiles = load_profiles(kind, item_ids)
    worth = priorities(
        profiles.evidence,
        _probabilities(kind, profiles),
        teaches=~np.fromiter(is_demo.values(), bool),
        reach=_reach(kind, item_ids),
    )
    rows = np.flatnonzero(unreviewed(profiles.evidence).any(axis=1)).tolist()
    return {item_ids[row]: round(float(worth[row]), 2) for row in rows}


def _probabilities(kind: Kind, profiles: Profiles) -> Floats:
    keys = [str(tag.pk) for tag in profiles.tags]
    table = np.full((len(profiles.item_ids), len(keys)), UNKNOWN_PROBABILITY, np.float32)
    stored = Prediction.objects.exclude(**{kind: None}).values_list(kind, "probabilities")
    for item_id, by_tag in stored.iterator():
        if (row := profiles.row_of.get(item_id)) is not None:
            table[row] = [by_tag.get(key, UNKNOWN_PROBABILITY) for key in keys]
    return table


def _reach(kind: Kind, item_ids: Sequence[int]) -> Floats:
    """Count the recommendations that each item is part of. A draft place has none."""
    reach: Counter[int] = Counter()
    if kind == "place":
        published = Place.objects.filter(is_published=True).values_list("pk", flat=True)
        reach.update(dict.fromkeys(published, HEARD))
    else:
        rankings = Ranking.objects.filter(place__is_published=True)
        for entries in rankings.values_list("entries", flat=True).iterator():
            reach.update(track_id for track_id, *_ in entries[:HEARD])
    return np.array([reach[pk] for pk in item_ids], float)
