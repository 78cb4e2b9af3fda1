from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from unfold.admin import TabularInline

from apps.catalog.models import Credit, Track
from apps.catalog.signals import announce, tracks_changed
from apps.curation.admin.items import TaggedAdmin
from apps.curation.admin.uploading import UploadMixin
from apps.curation.sheets.exports import TrackExport


class CreditInline(TabularInline):
    model = Credit
    extra = 0
    autocomplete_fields = ["musician"]


class ClearedFilter(admin.SimpleListFilter):
    title = parameter_name = "cleared"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Yes"), ("no", "No")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Track]:
        if self.value() == "no":
            return queryset.exclude(pk__in=Track.objects.cleared())
        return queryset.cleared() if self.value() else queryset


@admin.register(Track)
class TrackAdmin(UploadMixin, TaggedAdmin):
    list_display = ["title", "by", "genre", "tag_list", "cleared", "player"]
    list_filter = [ClearedFilter, "genre", "sound", "is_demo"]
    search_fields = ["title", "musicians__name", "file_name"]
    inlines = [CreditInline]
    readonly_fields = [
        *("evidence", "cleared", "file_name", "length", "sound", "loudness", "suggested_genre"),
    ]
    fieldsets = [
        ("Track", {"fields": ["title", ("genre", "suggested_genre"), "is_synthesised"]}),
        ("Rights", {"fields": ["cleared", "rights", "licence", "rights_until", "attribution"]}),
        ("Audio", {"fields": [("file_name", "length"), ("sound", "loudness")]}),
    ]
    change_form_outer_before_template = "curation/track_player.html"
    resource_classes = [TrackExport]
    import_help = (
        "This updates tracks that are already here: a row for each, with a file column and any of "
        "title, artist, composer, genre, licence, rights, rights_until and attribution. "
        "Upload new audio with Add track first."
    )

    def announce(self, item: Track | None = None) -> None:
        announce(tracks_changed)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Track]:
        return Track.objects.with_credits()

    @admin.display(description="Musicians")
    def by(self, track: Track) -> str:
        return ", ".join(track.musician_names)

    @admin.display(boolean=True)
    def cleared(self, track: Track) -> bool:
        return track.is_cleared

    @admin.display
    def player(self, track: Track) -> str:
        return render_to_string("curation/player.html", {"track": track})

    @admin.display
    def length(self, track: Track) -> str:
        return "{}:{:02}".format(*divmod(round(track.duration_s), 60))

    @admin.display
    def loudness(self, track: Track) -> str:
        return "-" if track.loudness_lufs is None else f"{track.loudness_lufs:.1f} LUFS"
