from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from apps.catalog.models import Genre, Musician
from apps.catalog.signals import announce, tracks_changed
from apps.curation.admin.items import ItemAdmin
from apps.curation.sheets.exports import MusicianExport


class WithTracks(ModelAdmin):
    """Adds a column that counts an item's tracks and leads to them."""

    track_lookup: str

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        items = super().get_queryset(request)
        return items.annotate(track_count=Count("tracks", distinct=True)).order_by("name", "pk")

    @admin.display(description="Tracks", ordering="track_count")
    def track_link(self, item: Any) -> str:
        tracks = reverse("admin:catalog_track_changelist", query={self.track_lookup: item.pk})
        return format_html('<a class="pm-link" href="{}">{}</a>', tracks, item.track_count)


@admin.register(Musician)
class MusicianAdmin(WithTracks, ItemAdmin):
    list_display = ["name", "track_link", "iri"]
    list_filter = ["is_demo"]
    search_fields = ["name"]
    track_lookup = "musicians"
    resource_classes = [MusicianExport]
    import_help = "A row for each musician, with a name column and any of description and iri."

    def announce(self, item: Musician | None = None) -> None:
        announce(tracks_changed)


@admin.register(Genre)
class GenreAdmin(WithTracks):
    list_display = ["name", "track_link"]
    search_fields = ["name"]
    track_lookup = "genre__id__exact"
