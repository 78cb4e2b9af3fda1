from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold import widgets

from apps.catalog.models import Rights, Track
from apps.core.forms import switch


class ClearedFilter(admin.SimpleListFilter):
    title = parameter_name = "cleared"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Yes"), ("no", "No")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Track]:
        if self.value() == "no":
            return queryset.not_cleared()
        return queryset.cleared() if self.value() else queryset


class RightsForm(forms.Form):
    rights = forms.ChoiceField(
        choices=[("", "Leave as they are"), *Rights.choices],
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    licence = forms.CharField(
        required=False,
        max_length=300,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Public domain, CC0, CC BY and CC BY-SA are open.",
    )
    rights_until = forms.DateField(
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget({"type": "date"}),
        help_text="The last day on which they may be played.",
    )
    never_expires = switch("No last day", "Remove the last day from those that have one.")

    def clean(self) -> None:
        if self.cleaned_data["never_expires"] and self.cleaned_data.get("rights_until"):
            self.add_error("rights_until", "Give a last day or choose “No last day”, not both.")
        elif not self.errors and not self.values():
            self.add_error(None, "Fill in at least one field.")

    def values(self) -> dict[str, Any]:
        """Return the fields to set. An empty one is left as each track has it."""
        values = {name: value for name, value in self.cleaned_data.items() if value}
        if values.pop("never_expires", False):
            values["rights_until"] = None
        elif last_day := values.get("rights_until"):
            values["rights_until"] = last_day.isoformat()  # A job's arguments are JSON.
        return values
