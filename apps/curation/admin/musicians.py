from typing import Any

from django.contrib import admin
from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.expressions import Combinable
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html

from apps.catalog.models import Genre, Musician, OtherGenre, Track
from apps.core.admin import ModelAdmin
from apps.curation.admin.actions import MergingAdmin
from apps.curation.admin.items import ItemAdmin
from apps.curation.attention import AttentionFilter


def _count(rows: QuerySet[Any]) -> Subquery:
    """Unlike a join, a subquery is run only for the rows on the page."""
    count = Func(F("pk"), template="COUNT(DISTINCT %(expressions)s)", output_field=IntegerField())
    return Subquery(rows.order_by().values_list(count))


class WithTracks(ModelAdmin):
    """Adds a column that counts an item's tracks and leads to them."""

    track_lookup: str

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).annotate(track_count=self.count_tracks())

    def count_tracks(self) -> Combinable:
        return _count(Track.objects.filter(**{self.track_lookup: OuterRef("pk")}))

    @admin.display(description="Tracks", ordering="track_count")
    def track_link(self, item: Any) -> str:
        tracks = reverse("admin:catalog_track_changelist", query={self.track_lookup: item.pk})
        return format_html('<a class="pm-link" href="{}">{}</a>', tracks, item.track_count)


@admin.register(Musician)
class MusicianAdmin(WithTracks, MergingAdmin, ItemAdmin):
    list_display = ["name", "track_link", "iri"]
    list_filter = [AttentionFilter, "is_demo"]
    search_fields = ["name", "aliases__name"]
    readonly_fields = ["also_known_as"]
    list_per_page = 25
    track_lookup = "musicians"
    merge_help = (
        "It takes over the others’ credits, graph links, facts and rules. "
        "Imports and searches find it by any of the names."
    )

    def merge_label(self, item: Any) -> str:
        tracks = f"{item.track_count:,} track{pluralize(item.track_count)}"
        return f"{item} ({', '.join(filter(None, [tracks, item.iri]))})"

    @admin.display
    def also_known_as(self, musician: Musician) -> str:
        return ", ".join(map(str, musician.aliases.all() if musician.pk else ())) or "-"


@admin.register(Genre)
class GenreAdmin(WithTracks):
    list_display = ["name", "track_link"]
    search_fields = ["name"]
    track_lookup = "genre__id__exact"

    def count_tracks(self) -> Combinable:
        others = OtherGenre.objects.additional().filter(genre=OuterRef("pk"))
        return super().count_tracks() + _count(others)
