"""The one copy of the catalogue that ranking reads: a job stores it, and every process maps it."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import Self

import numpy as np

from apps.catalog.models import Place, Track
from apps.core.array_tables import Directory, Ids, from_arrays, to_arrays
from apps.core.versioned_cache import SharedArrays
from apps.knowledge.relatedness import places_by_area
from apps.recommendations.scoring.groups import Flags
from apps.recommendations.scoring.mood import Floats, place_strengths
from apps.recommendations.scoring.tag_match import TagSpace
from apps.recommendations.tracks import Profile, Tracks
from apps.tagging.models import Tag
from apps.tagging.profiles import load_probabilities, load_profiles

FEW = 500  # So many tracks and places are read, and ranked, faster than a file is worth.


@dataclass(frozen=True, eq=False)
class PlaceColumns:
    ids: Ids
    tag_ids: list[int]
    strengths: Floats
    by_paper: Flags
    by_area: Directory

    @classmethod
    def read(cls) -> Self:
        ids = list(Place.objects.order_by("pk").values_list("pk", flat=True))
        tags = list(Tag.objects.active())
        evidence = load_profiles("place", ids, tags).evidence
        strengths = place_strengths(evidence, load_probabilities("place", ids, tags))
        return cls(
            np.array(ids, np.int64),
            [tag.pk for tag in tags],
            strengths,
            evidence.by_paper,
            places_by_area(),
        )


class Places:
    """All the places, on the tracks' words. Only the papers' methods and a track's places ask."""

    def __init__(self, tracks: Tracks, columns: PlaceColumns) -> None:
        self.tracks, self.ids, self.by_area = tracks, columns.ids, columns.by_area
        # The two are stored one after the other, so a new word may be in only one of them.
        same_word = np.equal.outer(columns.tag_ids, [word.pk for word in tracks.words])
        self.strengths = strengths = columns.strengths @ same_word.astype(np.float32)

        def space(profile: Profile) -> TagSpace:
            tags = columns.by_paper @ same_word if profile == "human" else strengths > 0
            return TagSpace(tracks.profiles[profile], tags)

        self.space = cache(space)

    @cached_property
    def weights(self) -> Floats:
        return self.tracks.moods.weights(self.strengths)


@dataclass(frozen=True)
class Library:
    tracks: Tracks

    @cached_property
    def places(self) -> Places:
        return _places(self.tracks, shared_places.get())


def current_library() -> Library:
    """Return the tracks as they were at the last refresh."""
    return Library(shared_tracks.get())


def is_large() -> bool:
    return Track.objects.order_by()[:FEW].count() + Place.objects.order_by()[:FEW].count() >= FEW


_places = lru_cache(maxsize=1)(Places)

# Give each a higher `layout` on any change to what it holds, however deep.
shared_tracks = SharedArrays(
    "ranked-tracks",
    ["ranked tracks"],
    build=lambda: to_arrays(Tracks.read()),
    load=partial(from_arrays, Tracks),
    is_large=is_large,
    layout=2,
)
shared_places = SharedArrays(
    "ranked-places",
    ["ranked places"],
    build=lambda: to_arrays(PlaceColumns.read()),
    load=partial(from_arrays, PlaceColumns),
    is_large=is_large,
    layout=2,
)
