"""Finding or adding the musicians and genres that an import names."""

from collections import defaultdict
from collections.abc import Collection

from apps.catalog.models import Alias, Genre, Musician
from apps.core.names import fold
from apps.core.sheets import CellError
from apps.imports.changes import check_length


class Musicians:
    def __init__(self) -> None:
        self._by_name: dict[str, list[Musician]] = defaultdict(list)
        aliases = defaultdict(list)
        for musician_id, name in Alias.objects.values_list("musician", "name"):
            aliases[musician_id].append(fold(name))
        self.by_id = Musician.objects.in_bulk()
        for musician in self.by_id.values():
            for key in {fold(musician.name), musician.imported_as, *aliases[musician.pk]}:
                self._by_name[key].append(musician)

    def named(self, name: str, preferred_ids: Collection[int] = ()) -> Musician:
        """Return the musician, unsaved if new. Namesakes are told apart by `preferred_ids`."""
        check_length(Musician, "name", name)
        namesakes = self._by_name[fold(name)]
        if not namesakes:
            namesakes.append(Musician(name=name, imported_as=fold(name)))
        found = [musician for musician in namesakes if musician.pk in preferred_ids] or namesakes
        if len(found) > 1:
            ids = ", ".join(str(musician.pk) for musician in found)
            raise CellError(f"“{name}” fits several musicians ({ids}). Give them distinct names.")
        return found[0]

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


class Genres:
    def __init__(self) -> None:
        self._by_name = {genre.key: genre for genre in Genre.objects.all()}

    def named(self, name: str) -> Genre:
        check_length(Genre, "name", name)
        genre = Genre(name=name)
        if genre.key not in self._by_name:
            genre.save()
        return self._by_name.setdefault(genre.key, genre)
