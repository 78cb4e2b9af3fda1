from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from unfold import widgets

from apps.catalog.models import Track
from apps.catalog.playback import Voice


class VoiceFilter(admin.SimpleListFilter):
    """Goes by the curator's word where there is one, and else by the analysis."""

    title = parameter_name = "voice"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [*Voice.choices, ("unknown", "Unknown")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Track]:
        if not (value := self.value()):
            return queryset
        if value == "unknown":
            return queryset.filter(voice="", suggested_voice="")
        return queryset.filter(Q(voice=value) | Q(voice="", suggested_voice=value))


class VoiceForm(forms.Form):
    voice = forms.TypedChoiceField(
        choices=[*Voice.choices, ("analysis", "Follow the analysis")],
        coerce=lambda choice: choice if choice in Voice.values else "",
        widget=widgets.UnfoldAdminRadioSelectWidget,
    )
