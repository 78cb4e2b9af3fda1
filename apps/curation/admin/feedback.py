"""What visitors and apps said of the music."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from apps.recommendations.models import Feedback


@admin.register(Feedback)
class FeedbackAdmin(ModelAdmin):
    """Deleting a row forgets its answers, and undoes its shift."""

    list_display = ["track", "where", "suits", "does_not_suit", "callers", "shift", "answered_at"]
    list_select_related = ["place", "track"]
    ordering = ["-answered_at"]
    search_fields = ["place__name", "track__title"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Feedback | None = None) -> bool:
        return False

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected  # Its answers need no permission of their own.

    @admin.display(description="Place", ordering="place__name")
    def where(self, feedback: Feedback) -> str:
        url = reverse("admin:catalog_place_change", args=[feedback.place_id])
        return format_html('<a class="pm-link" href="{}">{}</a>', url, feedback.place)
