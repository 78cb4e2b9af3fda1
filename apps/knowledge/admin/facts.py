from django.contrib import admin

from apps.core.admin import ModelAdmin
from apps.knowledge.models import AddedFact, Era, RejectedFact


@admin.register(AddedFact)
class AddedFactAdmin(ModelAdmin):
    list_display = ["musician", "relation", "place", "note"]
    list_select_related = autocomplete_fields = ["musician", "place"]
    search_fields = ["musician__name", "place__name"]


@admin.register(RejectedFact)
class RejectedFactAdmin(ModelAdmin):
    list_display = ["__str__", "note"]
    search_fields = ["subject", "object"]


@admin.register(Era)
class EraAdmin(ModelAdmin):
    list_display = ["name", "first_year", "last_year", "styles", "genres"]
    search_fields = ["name", "styles", "genres"]
