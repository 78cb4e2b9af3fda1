from functools import reduce
from operator import or_
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from apps.catalog.models import Place, Track
from apps.curation.admin.changelists import NarrowingAdmin, ids_if_few
from apps.tagging.models import Judgement, Tag


@admin.register(Judgement)
class JudgementAdmin(NarrowingAdmin):
    """Answers can be read and deleted, but never rewritten."""

    list_display = ["item", "words", "tagger", "source", "created_at"]
    list_display_links = None
    list_filter = ["source"]
    list_per_page = 50
    list_select_related = ["place", "track"]
    search_fields = ["tagger", "place__name", "track__title"]
    fields = ["place", "track", "tagger", "source"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Judgement], search_term: str
    ) -> tuple[QuerySet[Judgement], bool]:
        """For a rare word, start from the few items that have it, and join no judgement."""
        word = search_term.strip()
        if not word.isalnum():
            return super().get_search_results(request, queryset, search_term)
        ids = {
            "pk__in": ids_if_few(Judgement.objects.filter(tagger__icontains=word)),
            "place__in": ids_if_few(Place.objects.filter(name__icontains=word)),
            "track__in": ids_if_few(Track.objects.filter(title__icontains=word)),
        }
        if None in ids.values():
            return super().get_search_results(request, queryset, search_term)
        return queryset.filter(reduce(or_, (Q(**{name: ids[name]}) for name in ids))), False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        names = dict(Tag.objects.values_list("pk", "name"))
        for judgement in changelist.result_list:
            marks = dict.fromkeys(judgement.prompted or (), " (prompted)")
            words = (names[tag_id] + marks.get(tag_id, "") for tag_id in judgement.chosen)
            judgement.words = ", ".join(sorted(words))
        return changelist

    @admin.display(description="Chose")
    def words(self, judgement: Any) -> str:
        return judgement.words or "No word"
