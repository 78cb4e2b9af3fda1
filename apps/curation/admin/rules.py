from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.decorators import display

from apps.curation.admin.history import RecordedAdmin
from apps.curation.sheets.changes import some_of
from apps.recommendations.models import Rule


@admin.register(Rule)
class RuleAdmin(RecordedAdmin):
    list_display = ["what", "label", "where", "position", "reason", "author", "created_at"]
    list_editable = ["position"]
    list_filter = ["kind"]
    list_select_related = ["place", "author", *Rule.TARGETS]
    search_fields = ["reason", "place__name", "track__title", "musician__name"]
    autocomplete_fields = ["place", *Rule.TARGETS]
    fieldsets = [
        (None, {"fields": ["kind", "place", "reason", "note", "position"]}),
        ("One of these", {"fields": list(Rule.TARGETS)}),
    ]

    def save_model(self, request: HttpRequest, obj: Rule, form: Any, change: bool) -> None:
        if not change:
            obj.author_id = request.user.pk
        super().save_model(request, obj, form, change)
        if pins := obj.pins_overruled():
            messages.warning(request, f"While it stands, this ban outranks: {some_of(pins, 5)}.")

    def response_post_save_add(self, request: HttpRequest, obj: Rule) -> HttpResponse:
        if obj.place_id:
            return redirect("admin:catalog_place_change", obj.place_id)
        return super().response_post_save_add(request, obj)

    @display(description="Rule", ordering="kind", label={"Pin": "success", "Ban": "danger"})
    def label(self, rule: Rule) -> str:
        return rule.get_kind_display()

    @display
    def what(self, rule: Rule) -> str:
        if rule.tag and rule.tag.is_retired:
            return f"{rule.tag} (a retired tag, so this rule does nothing)"
        return f"{rule.target} ({type(rule.target).__name__.lower()})"

    @display(ordering="place__name")
    def where(self, rule: Rule) -> str:
        return str(rule.place or "Everywhere")
