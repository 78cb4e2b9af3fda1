"""The filters of the list of tracks."""

from typing import Any

from django.contrib import admin
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest

from apps.catalog.models import Track
from apps.catalog.playback import Voice
from apps.curation.models import Fingerprint


class ClearedFilter(admin.SimpleListFilter):
    title = parameter_name = "cleared"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Yes"), ("no", "No")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Track]:
        if self.value() == "no":
            return queryset.not_cleared()
        return queryset.cleared() if self.value() else queryset


class ClaimFilter(admin.SimpleListFilter):
    title, parameter_name = "licence in the file", "claim"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("unconfirmed", "To confirm"), ("different", "Not the track’s licence")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Track]:
        if self.value() == "different":
            return queryset.exclude(claimed_licence__in=["", F("licence")]).exclude(licence="")
        return queryset.with_unconfirmed_licence() if self.value() else queryset


class GenreFilter(admin.RelatedFieldListFilter):
    """Finds a track under its other genres too."""

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Track] | None:
        if (ids := self.lookup_val) and all(pk.isdecimal() for pk in ids):
            return queryset.of_genres(ids)
        return super().queryset(request, queryset)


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


class DuplicateFilter(admin.SimpleListFilter):
    """Keeps all the likely duplicates or, given a group's number, that group."""

    title = parameter_name = "duplicates"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("likely", "Likely duplicates")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Track]:
        if not (value := self.value()):
            return queryset
        flagged = Fingerprint.objects.filter(group__gt=0)  # Unlike "not null", it uses the index.
        if value.isdecimal():
            flagged = flagged.filter(group=value)
        return queryset.filter(pk__in=flagged.values("pk"))
