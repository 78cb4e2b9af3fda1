"""How far listeners' answers move a track."""

from collections.abc import Collection

MIN_CALLERS = 5
MAX_SHIFT = 0.25  # Of the 1 that the closest mood scores.
DOUBT = 10  # This many callers who all agree give half of that.


def shift(votes: Collection[tuple[int, int]]) -> float:
    """Return the points to add, from each caller's counts of "suits" and "does not suit".

    A caller has one voice, from -1 to 1, however many listeners it speaks for.
    """
    if len(votes) < MIN_CALLERS:
        return 0
    voices = sum((yes - no) / (yes + no) for yes, no in votes)
    # Rounded, so that a popular place is not ranked again for every answer.
    return round(MAX_SHIFT * voices / (len(votes) + DOUBT), 2)
