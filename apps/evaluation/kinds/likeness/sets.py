"""The paper's four sets of pairs, and the fifth group of stimuli."""

from django.db import models

TOP_TEN = "top ten"


class PairSet(models.TextChoices):
    SAME_ARTIST = "same artist", "Set 1: same artist"
    HIGH = "high", "Set 2: different artists, above 70%"
    LOW = "low", "Set 3: different artists, below 30%"
    MIDDLE = "middle", "Set 4: different artists, 30% to 70%"


def set_of(total: float, *, share_a_musician: bool) -> PairSet:
    if share_a_musician:
        return PairSet.SAME_ARTIST
    if total > 0.7:
        return PairSet.HIGH
    return PairSet.LOW if total < 0.3 else PairSet.MIDDLE
