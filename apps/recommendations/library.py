"""Everything that ranking needs to know of the catalogue, read once and kept in memory."""

import threading
from collections import defaultdict
from functools import lru_cache
from typing import Literal
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from apps.catalog.models import Credit, Place, Track
from apps.knowledge.relatedness import Relatedness
from apps.recommendations.models import Revision
from apps.recommendations.rules import Target
from apps.recommendations.scoring.groups import CreditGroups, ProfileGroups
from apps.recommendations.scoring.matching import TagSpace
from apps.tagging.models import Tag
from apps.tagging.profiles import load_opposed, load_profiles

Profile = Literal["human", "predicted", "best"]


class Tracks:
    """The tracks, in the order of their audio hashes, so that import order breaks no tie."""

    def __init__(self) -> None:
        rows = list(Track.objects.music().order_by("audio_hash").values_list("pk", "genre"))
        self.ids = [track_id for track_id, _ in rows]
        self.genre_ids = np.array([genre_id or 0 for _, genre_id in rows], np.int64)

        self.tags = list(Tag.objects.active())
        self.opposed = load_opposed(self.tags)

        evidence = load_profiles("track", self.ids, self.tags).evidence
        self.profiles: dict[Profile, ProfileGroups] = {
            "human": ProfileGroups(evidence.human),
            "predicted": ProfileGroups(evidence.predicted),
            "best": ProfileGroups(evidence.best),
        }

        index_of: dict[int, int] = {}
        credited: dict[int, dict[int, None]] = defaultdict(dict)
        self._row_of = {track_id: row for row, track_id in enumerate(self.ids)}
        self._rows_of_musician: dict[int, list[int]] = defaultdict(list)
        for track_id, musician_id in Credit.objects.values_list("track", "musician"):
            credited[track_id][index_of.setdefault(musician_id, len(index_of))] = None
            if track_id in self._row_of:
                self._rows_of_musician[musician_id].append(self._row_of[track_id])
        self.credits = CreditGroups([tuple(credited.get(track_id, ())) for track_id in self.ids])
        self.relatedness = Relatedness(list(index_of))

    def named_by(self, target: Target) -> NDArray[np.intp]:
        """Return the rows of the tracks that a rule is about."""
        match target:
            case "track", track_id if track_id in self._row_of:
                return np.array([self._row_of[track_id]], np.intp)
            case "musician", musician_id:
                return np.array(self._rows_of_musician.get(musician_id, []), np.intp)
            case "genre", genre_id:
                return np.flatnonzero(self.genre_ids == genre_id)
            case "tag", tag_id:
                column = [tag.pk == tag_id for tag in self.tags]
                return np.flatnonzero(self.profiles["best"].tracks[:, column])
        return np.empty(0, np.intp)


class Library:
    """The tracks, with tag weights that also count the places."""

    def __init__(self, tracks: Tracks) -> None:
        self.tracks = tracks
        place_ids = list(Place.objects.order_by().values_list("pk", flat=True))
        places = load_profiles("place", place_ids, tracks.tags).evidence.best
        self.spaces = {name: TagSpace(groups, places) for name, groups in tracks.profiles.items()}


def current_library() -> Library:
    revision = Revision.current()
    with _loading:
        return _library(revision.tracks, revision.places)


_loading = threading.Lock()  # Requests that arrive together wait for one load.


@lru_cache(maxsize=1)
def _library(tracks_token: UUID, places_token: UUID) -> Library:
    return Library(_tracks(tracks_token))


@lru_cache(maxsize=1)
def _tracks(token: UUID) -> Tracks:
    return Tracks()
