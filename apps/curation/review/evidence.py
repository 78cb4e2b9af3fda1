"""Reading what the review queue's priorities rest on."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from apps.catalog.models import Place, Track
from apps.curation.review.priority import Floats, priorities, unreviewed
from apps.recommendations.models import Ranking
from apps.tagging.models import Prediction
from apps.tagging.models.evidence import Kind
from apps.tagging.profiles import Profiles, load_profiles

HEARD = 10  # How far down a place's list its listeners get.
UNKNOWN_PROBABILITY = 0.5  # For a model-labelled tag that no learner has scored.


def priorities_of(kind: Kind) -> dict[int, float]:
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
