"""What the genre cells of a sheet of tracks change."""

from collections import defaultdict
from typing import Any

from apps.catalog.models import Genre, OtherGenre, Track
from apps.core.staging import Staging
from apps.curation.history.snapshots import Snapshot
from apps.imports.changes import Change
from apps.imports.credits import Genres
from apps.imports.tracks.rows import TrackRow


class GenreChanges:
    """A filled cell replaces all of a track's genres. The first that it names is the main one."""

    def __init__(self) -> None:
        self.genres = Genres()
        self.stored: dict[int, dict[int, int]] = defaultdict(dict)
        for pk, track_id, genre_id in OtherGenre.objects.values_list("pk", "track", "genre"):
            self.stored[track_id][genre_id] = pk
        self.replaced: dict[int, list[Genre]] = {}  # By the ids of stored tracks.
        self.added: list[OtherGenre] = []

    def merge(self, track: Track, row: TrackRow, change: Change[Track]) -> dict[str, Any]:
        """Take the row's other genres, and return its main one as a value for the track."""
        stored = self.stored.get(track.pk, {})
        held = list(dict.fromkeys(filter(None, [track.genre_id, *stored])))
        genres = self.genres.listed(row.texts.get("genre", ""), held)
        if [genre.pk for genre in genres] == held:
            return {}
        may_write = change.allows if genres else change.empties
        if [g.pk for g in genres[1:]] != [*stored] and may_write("other_genres", "genre"):
            self.replaced |= {track.pk: genres[1:]} if track.pk else {}
            self.added += [OtherGenre(track=track, genre=genre) for genre in genres[1:]]
        return {"genre": genres[0]} if genres else {}

    def snapshots(self) -> dict[int, Snapshot]:
        return {
            track_id: {"other_genres": [[genre.pk] for genre in genres]}
            for track_id, genres in self.replaced.items()
        }

    def stage(self, staging: Staging) -> None:
        for other in self.added:
            other.track_id, other.genre_id = other.track.pk, other.genre.pk
        removed = [
            OtherGenre(pk=pk, track_id=track_id)
            for track_id in self.replaced
            for pk in self.stored[track_id].values()
        ]
        staging.delete(removed, (Track, "track_id"))
        staging.insert(self.added, (Track, "track_id"))
