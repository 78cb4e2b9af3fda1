"""The sheets that the admin and the commands export. Each imports again unchanged."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from import_export import fields, resources

from apps.catalog.models import Credit, Item, Musician, Place, Role, Track
from apps.catalog.queries import genres_of
from apps.core.batches import batches
from apps.core.formats.workbooks import write_workbook
from apps.core.sheets import escape
from apps.core.texts import all_keys
from apps.imports import stamps
from apps.tagging.agreement import Basis
from apps.tagging.models.evidence import Kind
from apps.tagging.profiles import load_profiles

READ_AT_ONCE = 2000
FORMATS = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class Export(resources.ModelResource):
    def iter_queryset(self, queryset: QuerySet[Any]) -> Iterator[Any]:
        """Yield named tuples: making model instances would be most of the work."""
        columns = [field.attribute for field in self.get_export_fields() if field.attribute]
        return queryset.prefetch_related(None).values_list(*columns, named=True).iterator(2000)

    def get_export_headers(self, selected_fields: Any = None) -> list[str]:
        return [*super().get_export_headers(selected_fields), stamps.COLUMN]

    def export_resource(self, instance: Any, *args: Any, **kwargs: Any) -> list[object]:
        cells = {column: _cell(read(instance)) for column, read in self._readers.items()}
        return [*cells.values(), stamps.stamp(cells[stamps.KEYS[self._meta.model]], cells)]

    @cached_property
    def _readers(self) -> dict[str, Callable[[Any], Any]]:
        """The library would look each column's reader up again for every cell."""
        return {
            field.column_name: getattr(self, f"dehydrate_{self.get_field_name(field)}", None)
            or attrgetter(field.attribute)
            for field in self.get_export_fields()
        }

    def sheet(self, suffix: str, queryset: QuerySet[Any] | None = None) -> bytes:
        return self.write(suffix, self.export(queryset=queryset))

    def write(self, suffix: str, rows: Iterable[Sequence[object]]) -> bytes:
        """Return a file in one of the `FORMATS`, with the headers and these exported rows."""
        table = chain([self.get_export_headers()], rows)
        if suffix == "xlsx":
            return write_workbook(self._meta.model._meta.verbose_name_plural.capitalize(), table)
        csv.writer(text := io.StringIO()).writerows(table)
        return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles every accent.


class TaggedExport(Export):
    kind: Kind
    profile = fields.Field()

    def iter_queryset(self, queryset: QuerySet[Any]) -> Iterator[Any]:
        self.profiles = load_profiles(self.kind, list(queryset.values_list("pk", flat=True)))
        self._names = [tag.name for tag in self.profiles.tags]
        # An item added since the profiles were read waits for the next export.
        return (item for item in super().iter_queryset(queryset) if item.id in self.profiles.row_of)

    def dehydrate_profile(self, item: Any) -> str:
        flags = self.profiles.evidence.best[self.profiles.row_of[item.id]]
        return ";".join(compress(self._names, flags.tolist()))


class PlaceExport(TaggedExport):
    kind = "place"
    tags = fields.Field()

    class Meta:
        model = Place
        fields = (
            *("id", "name", "latitude", "longitude", "city", "country", "year", "style", "kind"),
            *("description", "tags", "profile", "iri", "is_published", "source_id", "uuid"),
            *("sensitivity", "suggested_sensitivity", "music_policy", *all_keys()),
            "year_precision",
        )

    def dehydrate_tags(self, place: Any) -> str:
        """An import takes this cell as the curator's word, so it holds nobody else's."""
        by_curator = all(entry.basis == Basis.CURATOR for entry in self.profiles.of(place.id))
        return self.dehydrate_profile(place) if by_curator else ""


class TrackExport(TaggedExport):
    kind = "track"
    file = fields.Field("file_name")
    artist = fields.Field()
    composer = fields.Field()
    genre = fields.Field()

    class Meta:
        model = Track
        fields = (
            *("id", "file", "title", "artist", "composer", "genre", "profile", "duration_s"),
            *("licence", "rights", "rights_until", "attribution", "is_synthesised", "audio_hash"),
            *("voice", "suggested_voice", "album", "year", "isrc", "musicbrainz_id"),
            "claimed_licence",
        )

    def filter_export(self, queryset: Any, **kwargs: Any) -> QuerySet[Track]:
        self.credited: dict[tuple[int, str], list[str]] = defaultdict(list)
        credits = Credit.objects.filter(track__in=queryset.values("pk"))
        for track_id, role, name in credits.values_list("track", "role", "musician__name"):
            self.credited[track_id, role].append(name)
        self.genres: dict[int, list[str]] = defaultdict(list)
        for track_id, name in genres_of(queryset):
            self.genres[track_id].append(name)
        return queryset

    def dehydrate_genre(self, track: Any) -> str:
        return "; ".join(self.genres.get(track.id, ()))

    def dehydrate_artist(self, track: Any) -> str:
        return "; ".join(self.credited.get((track.id, Role.PERFORMER), ()))

    def dehydrate_composer(self, track: Any) -> str:
        return "; ".join(self.credited.get((track.id, Role.COMPOSER), ()))


class MusicianExport(Export):
    class Meta:
        model = Musician
        fields = ("id", "name", "description", "iri", "born", "musicbrainz_id")


EXPORTS: dict[type[Item], type[Export]] = {
    Place: PlaceExport,
    Track: TrackExport,
    Musician: MusicianExport,
}


def rows_of(model: type[Item], ids: Iterable[int]) -> Iterator[Sequence[object]]:
    """Yield the rows of the items that are still there, in this order."""
    for batch in batches(ids, READ_AT_ONCE):
        dataset = EXPORTS[model]().export(queryset=model._default_manager.filter(pk__in=batch))
        rows = dict(zip(dataset["id"], dataset, strict=True))
        yield from (rows[pk] for pk in batch if pk in rows)


def stored_digests(model: type[Item], ids: Collection[int]) -> dict[int, stamps.Digests]:
    """Return the digests of the cells that these items would be exported with now."""
    dataset = EXPORTS[model]().export(queryset=model._default_manager.filter(pk__in=ids))
    return {cells["id"]: stamps.digests(cells) for cells in dataset.dict}


def _cell(value: object) -> object:
    """Numbers stay numbers: as text they would follow the locale, and -3.7 would need a guard."""
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, int | float) else escape(str(value or ""))
