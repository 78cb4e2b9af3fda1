"""Approving places' lists, and accepting the changes that wait."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from apps.catalog.models import Place, Track
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.exceptions import ExpectedError
from apps.curation.history.recorder import recording
from apps.curation.models import Reason
from apps.recommendations import listings
from apps.recommendations.models import Listing

MAY_APPROVE = "recommendations.change_listing"


def approve_all(request: Any, seen: Mapping[Place, Sequence[int] | None]) -> None:
    """Approve each place's latest list, if it has the tracks that the curator saw."""
    approve = partial(listings.approve, curator=request.user)
    if count := _for_each(request, seen, approve, Reason.APPROVAL):
        messages.success(request, f"Lists approved: {count}. Later changes wait for review.")


def withdraw_all(request: Any, seen: Mapping[Place, Sequence[int] | None]) -> None:
    if count := _for_each(request, seen, listings.withdraw_approval, Reason.WITHDRAWAL):
        messages.success(request, f"Approvals withdrawn: {count}.")


def _for_each(
    request: HttpRequest,
    seen: Mapping[Place, Sequence[int] | None],
    act: Callable[..., None],
    reason: Reason,
) -> int:
    refusals, batch = [], uuid4()
    for place, seen_ids in seen.items():
        try:
            recorded = recording(Listing, [place.pk], request.user, reason, batch)
            act(place, seen_ids=seen_ids, within=recorded)
        except ExpectedError as error:
            refusals.append(str(error))
    if refusals:
        more = f" {len(refusals) - 1} more were left as they were." if len(refusals) > 1 else ""
        messages.warning(request, refusals[0] + more)
    return len(seen) - len(refusals)


def read_ids(text: str) -> list[int]:
    """Read the track ids with which a page says what it showed."""
    return [int(pk) for pk in re.findall("[0-9]{1,18}", text)]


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
        approved = super().get_queryset(request).exclude(approved_at=None)
        return approved.exclude(place__music_policy=MusicPolicy.SILENCE)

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
        return format_html(
            '{0}<input type="hidden" name="latest-{1}" value="{2}">'
            '<input type="hidden" name="served-{1}" value="{3}">',
            *(listing.change, listing.pk, listing.latest_ids, listing.served_ids),
        )

    @admin.action(description="Accept the waiting changes", permissions=["change"])
    def accept(self, request: HttpRequest, queryset: QuerySet[Listing]) -> None:
        shown = self._shown(request, queryset, "latest")
        unheard = [
            place
            for place, track_ids in shown.items()
            if place.sensitivity_in_force == Sensitivity.REMEMBRANCE
            and not set(track_ids) <= set(place.listing.served_ids)
        ]
        if unheard:
            messages.warning(
                request,
                f"Places of remembrance with new tracks: {len(unheard):,}. "
                "They are left for you to listen to, under Approve lists.",
            )
        approve_all(request, {place: ids for place, ids in shown.items() if place not in unheard})

    @admin.action(description="Follow the latest ranking again", permissions=["change"])
    def follow(self, request: HttpRequest, queryset: QuerySet[Listing]) -> None:
        withdraw_all(request, self._shown(request, queryset, "served"))

    def _shown(
        self, request: HttpRequest, queryset: QuerySet[Listing], which: str
    ) -> dict[Place, list[int]]:
        """Return the tracks that the page showed for each of the selected rows that was on it."""
        texts = {row.place: request.POST.get(f"{which}-{row.pk}") for row in queryset}
        shown = {place: read_ids(text) for place, text in texts.items() if text is not None}
        if unseen := len(texts) - len(shown):
            messages.info(request, f"Lists that were not on the page, and so are left: {unseen:,}.")
        return shown
