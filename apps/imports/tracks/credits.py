"""What the artist and composer cells of a sheet of tracks change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from apps.catalog.models import Credit, Musician, Role, Track
from apps.core.names import fold, resemble
from apps.core.staging import Staging
from apps.curation.history.snapshots import Snapshot
from apps.imports.changes import Change
from apps.imports.credits import Musicians
from apps.imports.origins import Origin
from apps.imports.tracks.rows import CREDIT_COLUMNS, TrackRow


class CreditChanges:
    """A filled artist or composer cell replaces the track's credits in that role."""

    def __init__(self, rows: Iterable[TrackRow]) -> None:
        self.musicians = Musicians()
        self.musicians.expect(row.credit_cell(role) for row in rows for role in Role)
        self.stored: dict[tuple[int, str], dict[int, int]] = defaultdict(dict)
        fields = ("pk", "track", "role", "musician")
        for credit_id, track_id, role, musician_id in Credit.objects.values_list(*fields):
            self.stored[track_id, role][musician_id] = credit_id
        self.added: list[Credit] = []
        self.removed: list[Credit] = []
        self.replaced: set[tuple[int, str]] = set()  # Stored tracks' ids, each with a role.

    def rename_musicians(
        self, rows: Iterable[TrackRow], tracks: Mapping[str, Track]
    ) -> list[Change[Musician]]:
        """Respelled in every row of an export, a musician keeps their bans, links and history."""
        respellings: dict[int, list[tuple[str, TrackRow]]] = defaultdict(list)
        for row in rows:
            for musician_id, name in self._swaps(row, tracks.get(row.audio_hash)):
                respellings[musician_id].append((name, row))
        credit_counts = Counter(pk for musicians in self.stored.values() for pk in musicians)
        changes = []
        for musician_id, found in respellings.items():
            musician, (name, row) = self.musicians.by_id[musician_id], found[0]
            is_everywhere = [n for n, _ in found] == [name] * credit_counts[musician_id]
            is_new_name = not self.musicians.ids_of(name)
            if is_everywhere and is_new_name and resemble(fold(name), fold(musician.name)):
                change = Change(row.number, musician, True, Origin(is_correction=True))
                change.merge({"name": name})
                self.musicians.note_renaming(musician)
                changes.append(change)
        return changes

    def _swaps(self, row: TrackRow, track: Track | None) -> Iterator[tuple[int, str]]:
        """Yield each musician in whose stead an export's editor wrote a name that nobody has."""
        for role, column in CREDIT_COLUMNS.items():
            if track and row.origin.has_edited(column) and column not in row.origin.colliding:
                stored = self.stored.get((track.pk, role), {})
                names = self.musicians.names_in(row.credit_cell(role), stored)
                named = {name: self.musicians.ids_of(name) for name in names}
                gone = set(stored).difference(*named.values())
                unknown = [name for name, ids in named.items() if not ids]
                if len(gone) == len(unknown) == 1:
                    yield gone.pop(), unknown[0]

    def merge(self, track: Track, row: TrackRow, change: Change[Track]) -> None:
        for role in Role:
            stored = self.stored.get((track.pk, role), {})
            column, ids = CREDIT_COLUMNS[role], row.artist_ids if role == Role.PERFORMER else ()
            musicians = self.musicians.credited(row.credit_cell(role), stored, ids)
            # "Unknown" in a source takes nobody's credit away. Typed into an export, it does.
            is_meant = musicians or (column in row.texts and row.origin.has_edited(column))
            may_write = change.allows if is_meant else change.empties
            if [m.pk for m in musicians] != [*stored] and may_write("credits", column):
                self.replaced |= {(track.pk, role)} if track.pk else set()
                self.removed += [Credit(pk=pk, track_id=track.pk) for pk in stored.values()]
                self.added += [Credit(track=track, musician=m, role=role) for m in musicians]

    def new_musicians(self) -> list[Musician]:
        return [*{id(c.musician): c.musician for c in self.added if not c.musician.pk}.values()]

    def snapshots(self) -> dict[int, Snapshot]:
        """Return the credits that stored tracks are to have, once new musicians have their ids."""
        wanted: dict[tuple[int, str], list[int]] = {key: [] for key in self.replaced}
        for credit in self.added:
            if (key := (credit.track.pk, credit.role)) in wanted:
                wanted[key].append(credit.musician.pk)
        return {
            track_id: {
                "credits": [
                    [musician_id, role]
                    for role in sorted(Role.values)
                    for musician_id in wanted.get((track_id, role), self.stored[track_id, role])
                ]
            }
            for track_id, _ in wanted
        }

    def stage(self, staging: Staging) -> None:
        claimed = [*{credit.musician for credit in self.added if credit.musician.is_demo}]
        for musician in claimed:
            musician.is_demo = False
        for credit in self.added:
            credit.track_id, credit.musician_id = credit.track.pk, credit.musician.pk
        staging.update(claimed, ["is_demo"], (Musician, "id"))
        staging.delete(self.removed, (Track, "track_id"))
        staging.insert(self.added, (Track, "track_id"))
