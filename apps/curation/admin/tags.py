from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.core.admin import TabularInline
from apps.curation.admin.actions import MergingAdmin
from apps.curation.admin.history import RecordedAdmin
from apps.tagging.models.vocabulary import Tag, Translation


class TranslationInline(TabularInline):
    model = Translation
    extra = 1


@admin.register(Tag)
class TagAdmin(MergingAdmin, RecordedAdmin):
    list_display = ["name", "group", "opposed_to", "translated_as", "is_retired"]
    list_filter = ["group", "is_retired"]
    search_fields = ["name", "translations__name", "merged_words__name"]
    autocomplete_fields = ["opposites"]
    readonly_fields = ["also_known_as"]
    inlines = [TranslationInline]
    merge_help = (
        "It takes over the others’ votes, decisions, opposites, translations and rules. "
        "Sheets may go on using any of the words."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tag]:
        return super().get_queryset(request).prefetch_related("opposites", "translations")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # A tag is retired or merged instead, which keeps its votes.

    @admin.display
    def opposed_to(self, tag: Tag) -> str:
        return ", ".join(map(str, tag.opposites.all()))

    @admin.display
    def translated_as(self, tag: Tag) -> str:
        return ", ".join(map(str, tag.translations.all()))

    @admin.display
    def also_known_as(self, tag: Tag) -> str:
        return ", ".join(map(str, tag.merged_words.all() if tag.pk else ())) or "-"
