"""What other weights would do to a place's musicians, before they are saved."""

from typing import NamedTuple

from apps.catalog.models import Place
from apps.knowledge.relatedness import Relatedness, musicians_with_tracks
from apps.knowledge.spreading.weights import Weights

SHOWN = 10


class Row(NamedTuple):
    name: str
    score: float
    reasons: list[str]
    position_now: int | None


def preview(place: Place, weights: Weights) -> list[Row]:
    ids = musicians_with_tracks()
    (now,), (then,) = (Relatedness(ids, w).for_places([place]) for w in (None, weights))
    positions = {index: position for position, index in enumerate(now.scored.top(len(ids)), 1)}
    musicians = then.scored.scorer.musicians
    return [
        Row(musicians[i].name, float(then.scores[i]), then.reasons(i), positions.get(i))
        for i in then.scored.top(SHOWN)
    ]
