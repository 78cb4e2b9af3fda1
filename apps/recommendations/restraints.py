"""Which tracks are fit for a place of worship, and which for one of remembrance."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from apps.catalog.models import Genre
from apps.catalog.playback import Voice
from apps.recommendations.genres import Manner, manner_of
from apps.recommendations.scoring.groups import Flags
from apps.recommendations.scoring.mood import Floats
from apps.tagging.models import Tag

TRAITS = ("genre", "suggested_genre", "voice", "suggested_voice")

QUIET = {"Calm", "Melancholic", "Sad", "Serene", "Tender"}
SACRED = {"Spiritual"}
RESTLESS = {"Agitated", "Bouncy"}
LIVELY = RESTLESS | {"Animated", "Energetic", "Thrilling"}
# Log-odds from a tag's threshold. A tagger's 40% for "Bouncy" is doubt enough at a grave.
NEARLY = -0.4


class Fitness(NamedTuple):
    is_instrumental: Flags
    for_worship: Flags
    for_remembrance: Flags


def fitness(
    traits: Mapping[int, Any],
    other_genres: Iterable[tuple[int, int]],
    tags: Sequence[Tag],
    strengths: Floats,
) -> Fitness:
    """Take TRAITS by track id, and (track, tag) log-odds that are positive for a track's tags.

    A track of which nothing is known is fit for no sensitive place. Of several genres, the one
    that comes first in `Manner` counts.
    """
    words = [tag.word for tag in tags]

    def has(some: Collection[str], least: float = 0) -> Flags:
        return (strengths[:, [word in some for word in words]] > least).sum(axis=1) > 0

    known = {pk: manner_of(name) for pk, name in Genre.objects.values_list("pk", "name")}
    stated = {pk: known.get(row[0]) for pk, row in traits.items()}
    for pk, genre_id in other_genres:
        stated[pk] = next((m for m in Manner if m in (stated[pk], known.get(genre_id))), None)
    manners = np.array([stated[pk] or known.get(row[1]) for pk, row in traits.items()], object)
    voices = np.array([row[2] or row[3] for row in traits.values()], object)

    is_still = ~has(LIVELY, NEARLY) & (manners != Manner.POPULAR)
    # A site that has retired all the quiet words cannot be asked for them.
    is_quiet = is_still & (has(QUIET) | QUIET.isdisjoint(words))
    is_sacred = (is_still & has(SACRED)) | ((manners == Manner.SACRED) & ~has(RESTLESS))
    return Fitness(
        voices == Voice.INSTRUMENTAL.value,
        is_quiet | is_sacred,
        (is_quiet | (is_sacred & is_still)) & (voices != Voice.VOICE.value),
    )
