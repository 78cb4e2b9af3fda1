"""How much each category of words counts. Only the proportions matter."""

from collections.abc import Mapping

Weights = Mapping[str, float]

PAPER_WEIGHTS = {"genre": 13, "instrument": 25, "artist": 61, "title": 0, "miscellaneous": 1}
