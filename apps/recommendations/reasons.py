"""Why a track is on a list, as it is stored: data that `sentences` turns into sentences.

A reason is its kind, and then its details. Stored lists hold these values, so they never change.
A musician's tie is (a `Relation` or a `Bond`, the musician's id, a place's name, a year or an era).
A curator's note on it, if there is one, comes before that last detail.
"""

from enum import StrEnum

Reason = tuple[str | int, ...]
Entry = tuple[int, float, list[Reason]]  # A track's id, its score and its reasons.


class Kind(StrEnum):
    PIN = "pin"
    MOOD = "mood"  # The names of tags that it shares with the place, the most telling first.
    TITLE = "title"  # The city that its title names, or "" for the place itself.
    RANDOM = "random"  # Its genre, if one was asked for.
    SOUND = "sound"  # The qualities that a description asked for.
    BRIDGE = "bridge"
    LISTED = "listed"
    APPROVED = "approved"
    # For curators only.
    FEEDBACK = "feedback"  # 1 or -1.
    CLASH = "clash"  # Its tags, "", and the place's tags that they are opposed to.


_NO_TIES = frozenset(Kind) - {Kind.TITLE}


def is_tie(reason: Reason) -> bool:
    """A tie's last detail is empty if it is to the place itself."""
    return reason[0] not in _NO_TIES
