from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from apps.core.admin import ModelAdmin
from apps.search.models import CategoryWeights
from apps.search.scoring.weights import PAPER_WEIGHTS


@admin.register(CategoryWeights)
class CategoryWeightsAdmin(ModelAdmin):
    fieldsets = [
        (
            None,
            {
                "fields": list(PAPER_WEIGHTS),
                "description": "How much each category of the game’s words counts when tracks are "
                "compared. Only the proportions matter, and a change applies at once.",
            },
        ),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is only one row, so go straight to it."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        weights = CategoryWeights.current()
        return redirect("admin:recommendations_categoryweights_change", weights.pk)
