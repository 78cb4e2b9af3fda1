"""Finding or adding the musicians and genres that an import names.

A name that the site already has is taken as it is written, since rules may hang on it. Any other is
first split and put in order, as `spellings` describes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from apps.catalog import spellings
from apps.catalog.models import MAX_GENRES, Alias, Genre, Musician
from apps.core.names import fold
from apps.core.sheets import CellError, split_list
from apps.imports.changes import check_length

SAME_LIFE_YEARS = 10  # Sources disagree by a few years on an early composer's birth.
LEARNT_FIELDS = ["born", "musicbrainz_id"]


class Musicians:
    def __init__(self) -> None:
        self._by_name: dict[str, list[Musician]] = defaultdict(list)
        self._respelled: dict[str, list[Musician]] = defaultdict(list)  # By their plain names.
        self._births: dict[str, set[int]] = defaultdict(set)
        self.learnt: set[Musician] = set()  # Stored ones whose LEARNT_FIELDS were filled in.
        aliases = defaultdict(list)
        for musician_id, name in Alias.objects.values_list("musician", "name"):
            aliases[musician_id].append(name)
        self.by_id = Musician.objects.in_bulk()
        for musician in self.by_id.values():
            self._file(musician, aliases[musician.pk])

    def _file(self, musician: Musician, aliases: Sequence[str] = ()) -> None:
        names = [musician.name, *aliases]
        keys = {musician.imported_as, *map(fold, names)}
        plain_keys = {fold(spellings.read_name(name).plain) for name in names} - keys
        for key in keys:
            self._by_name[key].append(musician)
        for key in plain_keys:
            self._respelled[key].append(musician)
        if born := _birth_of(musician):
            for key in keys | plain_keys:
                self._births[key].add(born)

    def expect(self, cells: Iterable[str]) -> None:
        """Learn beforehand which names are shared, so that none goes to whoever comes first."""
        for cell in set(cells):
            for name in map(spellings.read_name, self.names_in(cell)):
                if name.born:
                    self._births[fold(name.plain)].add(name.born)

    def names_in(self, cell: str, own_ids: Collection[int] = ()) -> list[str]:
        """Return the names in a tag or a cell. `own_ids` are those whom the track credits now."""
        names = (
            name
            for line in split_list(cell)
            for name in ([line] if self.ids_of(line) else spellings.musicians_in(line))
            if not spellings.is_placeholder(name) or set(self.ids_of(name)).intersection(own_ids)
        )
        return list(dict.fromkeys(names))

    def credited(
        self, cell: str, own_ids: Collection[int] = (), musicbrainz_ids: Sequence[str] = ()
    ) -> list[Musician]:
        """Return a cell's musicians, unsaved if new, and fill in what it says of them."""
        found: dict[int, Musician] = {}
        for name in self.names_in(cell, own_ids):
            musician = self.named(name, own_ids)
            found[id(musician)] = musician
            if not _birth_of(musician):
                self._learn(musician, "born", spellings.read_name(name).born)
        if len(musicbrainz_ids) == len(found):  # Or there is no telling whose each is.
            for musician, musicbrainz_id in zip(found.values(), musicbrainz_ids, strict=True):
                self._learn(musician, "musicbrainz_id", musicbrainz_id)
        return list(found.values())

    def _learn(self, musician: Musician, field: str, value: object) -> None:
        if value and not getattr(musician, field) and field not in musician.edited:
            setattr(musician, field, value)
            if musician.pk:
                self.learnt.add(musician)

    def named(self, text: str, preferred_ids: Collection[int] = ()) -> Musician:
        """Return the musician, unsaved if new. Namesakes are told apart by `preferred_ids`."""
        check_length(Musician, "name", text)
        name = spellings.read_name(text)
        if name.born:
            self._births[fold(name.plain)].add(name.born)
        namesakes = self._by_name[fold(text)] or self._alike(name, preferred_ids)
        if not namesakes:
            is_dated = name.born and self._is_shared(name)
            written = f"{name.plain} ({name.dates})" if is_dated else name.plain
            self._file(new := Musician(name=written, imported_as=fold(written), born=name.born))
            return new
        found = [musician for musician in namesakes if musician.pk in preferred_ids] or namesakes
        if len(found) > 1:
            ids = ", ".join(str(musician.pk) for musician in found)
            raise CellError(f"“{text}” fits several musicians ({ids}). Give them distinct names.")
        return found[0]

    def _alike(self, name: spellings.Name, preferred_ids: Collection[int]) -> list[Musician]:
        """Return those who have this name in another spelling."""
        plain, respelled = self._by_name[fold(name.plain)], self._respelled[fold(name.plain)]
        if not self._is_shared(name):
            preferred = [musician for musician in respelled if musician.pk in preferred_ids]
            return preferred or plain or sorted(respelled, key=str)[:1]
        if not (born := name.born):
            return plain
        return [
            musician
            for musician in plain + respelled
            if (theirs := _birth_of(musician)) or musician.pk in preferred_ids
            if abs(born - (theirs or born)) <= SAME_LIFE_YEARS
        ][:1]

    def _is_shared(self, name: spellings.Name) -> bool:
        """Have people of different generations borne it, as with Johann Strauss?"""
        births = self._births[fold(name.plain)]
        return bool(births) and max(births) - min(births) > SAME_LIFE_YEARS

    def ids_of(self, name: str) -> list[int]:
        return [musician.pk for musician in self._by_name.get(fold(name), ())]

    def note_renaming(self, musician: Musician) -> None:
        """Refuse a name that is taken, since no sheet could then credit either of the two."""
        namesakes = self._by_name[fold(musician.name)]
        if not namesakes:
            namesakes.append(musician)
        elif musician not in namesakes:
            raise CellError(
                f"there is already a musician “{musician}”. If they are the same, merge them."
            )


def _birth_of(musician: Musician) -> int | None:
    return musician.born or spellings.read_name(musician.name).born


class Genres:
    def __init__(self) -> None:
        self.by_id = Genre.objects.in_bulk()
        self._by_key = {genre.key: genre for genre in self.by_id.values()}
        self._as_written = {genre.name.casefold(): genre for genre in self.by_id.values()}

    def named(self, name: str) -> Genre:
        """Return the genre, unsaved if new."""
        check_length(Genre, "name", name)
        genre = Genre(name=name)
        return self._as_written.get(name.casefold()) or self._by_key.setdefault(genre.key, genre)

    def listed(self, cell: str, own_ids: Collection[int] = ()) -> list[Genre]:
        """Return the genres of a tag or a cell. `own_ids` are those that the track has now."""
        if (whole := self._as_written.get(cell.casefold())) and whole.pk in own_ids:
            return [whole]
        genres = (
            self.named(name)
            for part in split_list(cell)
            for name in (
                [part] if part.casefold() in self._as_written else spellings.genres_in(part)
            )
        )
        if len(found := list({id(genre): genre for genre in genres}.values())) > MAX_GENRES:
            raise CellError(f"a track may have at most {MAX_GENRES} genres.")
        return found
