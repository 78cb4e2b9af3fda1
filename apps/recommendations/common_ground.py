"""What a track and a place have in common, or lack."""

from collections.abc import Sequence

import numpy as np

from apps.knowledge.rdf.vocabulary import Bond
from apps.knowledge.relatedness import Related
from apps.recommendations.reasons import Kind, Reason
from apps.recommendations.scoring.groups import Flags, clashing_tags
from apps.recommendations.scoring.jaccard import Scores
from apps.tagging.models import Tag

# More are kept than are said at once, so that a list need not repeat itself.
MAX_TIES, MAX_MOODS = 3, 4
NO_PLACE_TAGS = "This place has no tags yet: tag it, or describe it and run the auto-tagger."
NO_TRACK_TAGS = {
    "human": "No track has tags that people agreed on: import judgements, or share the survey.",
    "predicted": "No track has predicted tags yet: run the auto-tagger.",
    "best": "No track has tags yet: run the auto-tagger.",
}


def explain(
    related: Related | None,
    musicians: Sequence[int],
    row: int,
    *,
    with_words: bool = True,
    moods: Sequence[str] = (),
    is_pinned: bool = False,
    shift: float = 0,
    clash: tuple[Sequence[str], Sequence[str]] = ((), ()),
) -> list[Reason]:
    """Return the reasons for the track at this row, which credits the musicians at these indices.

    The papers' methods go by the graph alone, so for them `with_words` is false.
    `clash` has the track's clashing tags, and the place's tags that they are opposed to.
    """
    why: list[Reason] = [(Kind.PIN,)] if is_pinned else []
    if related:
        ties = _graph_ties(related, musicians)
        if with_words and (named := _word_ties(related, musicians, row)):
            ties = sorted(dict.fromkeys(ties + named), key=_distance)
        why += ties[:MAX_TIES]
    if moods:
        why.append((Kind.MOOD, *moods[:MAX_MOODS]))
    if related and not why and (distant := [n for n in musicians if related.scored.score_of(n)]):
        why.append((Bond.AREA, related.musician_id(distant[0]), ""))
    if shift:
        why.append((Kind.FEEDBACK, 1 if shift > 0 else -1))
    if clash[0]:
        why.append((Kind.CLASH, *clash[0], "", *clash[1]))
    return why


def _graph_ties(related: Related, musicians: Sequence[int]) -> list[Reason]:
    """Return what ties the track's best-related musician to the place."""
    if (index := max(musicians, key=related.scored.score_of, default=None)) is None:
        return []
    pk = related.musician_id(index)
    return [(ground[0], pk, *ground[1:]) for ground in related.grounds(index)]


def _word_ties(related: Related, musicians: Sequence[int], row: int) -> list[Reason]:
    bonds, id_of = related.mentioned, related.musician_id
    ties: list[Reason] = [(bonds[n], id_of(n), "") for n in musicians if n in bonds]
    if row in related.premiered:
        ties.append((Bond.PREMIERE, related.premiered[row], ""))
    return [*ties, (Kind.TITLE, related.titled[row])] if row in related.titled else ties


def _distance(tie: Reason) -> int:
    """What happened at the place itself is told first, and what only shares its time last."""
    if tie[0] == Bond.PREMIERE:
        return -1
    if tie[0] in (Bond.YEAR, Bond.ROUGH_YEAR, Bond.ERA):
        return 3
    return 2 if tie[-1] else int(tie[0] == Bond.MENTION)


class TagReasons:
    """For one place. Each method takes a track's profile, and gives names of tags."""

    def __init__(self, place: Flags, tags: Sequence[Tag], opposed: Flags) -> None:
        self._tags, self._opposed = tags, opposed
        self.clashing = clashing_tags(place, opposed)
        self._own = np.flatnonzero(place).tolist()
        self._clashing = np.flatnonzero(self.clashing).tolist()

    def shared(self, track: Flags, weights: Scores) -> list[str]:
        """The rarest tag comes first."""
        shared = [tag for tag in self._own if track[tag]]
        return self._names(sorted(shared, key=weights.item, reverse=True))

    def clash(self, track: Flags) -> tuple[list[str], list[str]]:
        if not (clashes := [tag for tag in self._clashing if track[tag]]):
            return [], []
        against = [tag for tag in self._own if self._opposed[tag, clashes].any()]
        return self._names(clashes), self._names(against)

    def _names(self, tags: list[int]) -> list[str]:
        return [self._tags[tag].name for tag in tags]
