from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils.text import capfirst
from unfold.decorators import display

from apps.core.names import some_of
from apps.curation.admin.history import RecordedAdmin
from apps.recommendations.models import Rule


@admin.register(Rule)
class RuleAdmin(RecordedAdmin):
    list_display = ["what", "label", "where", "position", "reason", "author", "created_at"]
    list_editable = ["position"]
    list_filter = ["kind"]
    list_select_related = ["place", "author", *Rule.TARGETS]
    search_fields = [
        "reason",
        "place__name",
        "place_kind",
        "city",
        "track__title",
        "musician__name",
    ]
    autocomplete_fields = ["place", *Rule.TARGETS]
    fieldsets = [
        (None, {"fields": ["kind", "reason", "note", "position"]}),
        (
            "Where",
            {
                "fields": ["place", "place_kind", ("city", "country")],
                "description": "At one place, or at all that have this kind, city and country, "
                "whichever you fill in. With none of them, it holds everywhere.",
            },
        ),
        ("One of these", {"fields": list(Rule.TARGETS)}),
    ]

    def save_model(self, request: HttpRequest, obj: Rule, form: Any, change: bool) -> None:
        if not change:
            obj.author_id = request.user.pk
        super().save_model(request, obj, form, change)
        if not obj.place_id and any(obj.scope):
            if count := obj.places().count():
                messages.info(request, f"It holds at {count:,} place{pluralize(count)} so far.")
            else:
                messages.warning(request, "No place is like that yet. Check the spelling.")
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
        return str(rule.place or capfirst(rule.where))
