"""Approving places' lists, and accepting the changes that wait."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from apps.catalog.models import Place, Track
from apps.jobs.errors import ExpectedError
from apps.recommendations import listings
from apps.recommendations.models import Listing

MAY_APPROVE = "recommendations.change_listing"


def approve_all(
    request: Any, places: Iterable[Place], seen_ids: Sequence[int] | None = None
) -> None:
    approved, refusals = 0, []
    for place in places:
        try:
            listings.approve(place, request.user, seen_ids)
            approved += 1
        except ExpectedError as error:
            refusals.append(str(error))
    if approved:
        messages.success(request, f"Lists approved: {approved}. Later changes wait for review.")
    if refusals:
        more = f" {len(refusals) - 1} more could not be approved." if len(refusals) > 1 else ""
        messages.warning(request, refusals[0] + more)


def titles_of(track_ids: Iterable[int]) -> dict[int, str]:
    return dict(Track.objects.filter(pk__in=set(track_ids)).values_list("pk", "title"))


def describe(old: Sequence[int], new: Sequence[int], titles: Mapping[int, str]) -> str:
    difference = listings.difference(old, new)
    context = {
        "difference": difference,
        "added": [titles.get(pk, "A deleted track") for pk in difference.added],
        "removed": [titles.get(pk, "A deleted track") for pk in difference.removed],
    }
    return render_to_string("curation/difference.html", context)


@admin.register(Listing)
class ListingAdmin(ModelAdmin):
    list_display = ["link", "waiting_change", "approved_by", "approved_at"]
    list_display_links = None
    list_filter = ["needs_review"]
    list_per_page = 50
    list_select_related = ["place", "approved_by"]
    ordering = ["-needs_review", "place__name"]
    search_fields = ["place__name"]
    actions = ["accept", "follow"]
    fields = readonly_fields = ["link", "approved_by", "approved_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Listing]:
        return super().get_queryset(request).exclude(approved_at=None)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        rows = changelist.result_list
        titles = titles_of(pk for row in rows for pk in row.served_ids + row.latest_ids)
        for row in rows:
            row.change = describe(row.served_ids, row.latest_ids, titles)
        return changelist

    @admin.display(description="Place", ordering="place__name")
    def link(self, listing: Listing) -> str:
        url = reverse("admin:catalog_place_change", args=[listing.pk])
        return format_html('<a class="pm-link" href="{}">{}</a>', url, listing.place)

    @admin.display(ordering="needs_review")
    def waiting_change(self, listing: Any) -> str:
        return listing.change

    @admin.action(description="Accept the waiting changes", permissions=["change"])
    def accept(self, request: HttpRequest, queryset: QuerySet[Listing]) -> None:
        approve_all(request, [listing.place for listing in queryset])

    @admin.action(description="Follow the latest ranking again", permissions=["change"])
    def follow(self, request: HttpRequest, queryset: QuerySet[Listing]) -> None:
        for listing in queryset:
            listings.withdraw_approval(listing.place)
        messages.success(request, "These places follow their latest ranking again.")
