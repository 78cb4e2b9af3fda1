"""How long someone listened. Only their browser knows, so its word is held to what was possible."""

from collections.abc import Sequence
from datetime import datetime

from apps.evaluation.models import Hearing

LEEWAY_S = 0.5  # For coarse clocks, and files that play a little shorter than they say.


def required_s(wanted_s: float, duration_s: float) -> float:
    return min(wanted_s, max(duration_s - LEEWAY_S, 0))


def believe(hearings: Sequence[Hearing], claims_s: Sequence[float], now: datetime) -> None:
    """Set each `listened_s`, without saving it.

    Nobody hears more of a track than it has, or than has passed since its audio was fetched. One
    track plays at a time, so together they cannot exceed the time since the first was fetched.
    """
    passed = [(now - h.fetched_at).total_seconds() if h.fetched_at else 0 for h in hearings]
    heard = [
        min(claim_s, passed_s, hearing.duration_s)
        for hearing, claim_s, passed_s in zip(hearings, claims_s, passed, strict=True)
    ]
    share = min(max(passed) / sum(heard), 1) if any(heard) else 0
    for hearing, heard_s in zip(hearings, heard, strict=True):
        hearing.listened_s = round(heard_s * share, 1)


def is_enough(hearing: Hearing) -> bool:
    """Leeway never excuses a track that was not played at all."""
    if not hearing.listened_s:
        return not hearing.required_s
    return hearing.listened_s + LEEWAY_S >= hearing.required_s
