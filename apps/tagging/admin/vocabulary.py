from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from apps.tagging.models import Tag
from apps.tagging.signals import announce_all_labels


@admin.register(Tag)
class TagAdmin(ModelAdmin):
    list_display = ["name", "group", "opposed_to", "is_retired"]
    list_filter = ["group", "is_retired"]
    search_fields = ["name"]
    autocomplete_fields = ["opposites"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tag]:
        return super().get_queryset(request).prefetch_related("opposites")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # A tag is retired instead, which keeps its votes.

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        super().save_related(*args, **kwargs)
        announce_all_labels()

    @admin.display
    def opposed_to(self, tag: Tag) -> str:
        return ", ".join(map(str, tag.opposites.all()))
