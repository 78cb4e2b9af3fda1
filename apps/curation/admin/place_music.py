"""The music on a place's page: each method's list, its rules, approval, and the graph."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from apps.catalog.models import Place
from apps.curation.admin.listings import (
    MAY_APPROVE,
    approve_all,
    describe,
    read_ids,
    titles_of,
    withdraw_all,
)
from apps.knowledge.panels import place_panel
from apps.recommendations.jobs import awaits_refresh, is_stale
from apps.recommendations.library import current_library
from apps.recommendations.models import Listing, Method, Rule
from apps.recommendations.policy import policy_of
from apps.recommendations.results import latest, recommend

SIDE_BY_SIDE, WAITING = "side-by-side", "waiting"
COMPARED_METHODS = [method for method in Method if method != Method.GENRE]
COMPARED_TRACKS = 5
SHOWN_FEEDBACK = 5
# With more, the graph's panel shows a change only after the refresh, as the music does.
MAX_MUSICIANS_READ_AFRESH = 1000


def music(place: Place, view: str = Method.CURATED) -> dict[str, Any]:
    # Staleness is read first, so that an old list is never shown as the new one.
    context: dict[str, Any] = {"place": place, "view": view, "is_stale": is_stale(place)}
    listing = Listing.objects.select_related("approved_by").filter(place=place).first()
    context["tabs"] = [*Method.choices, (SIDE_BY_SIDE, "Side by side")]
    if view == SIDE_BY_SIDE:
        context["answers"] = [latest(place, m, limit=COMPARED_TRACKS) for m in COMPARED_METHODS]
        return context

    policy, method = policy_of(place), Method.CURATED if view == WAITING else Method(view)
    is_served = view == Method.CURATED and not policy.hold
    answer = recommend(place) if is_served else latest(place, method)
    context |= {"answer": answer, "listing": listing, "policy": policy}
    if answer.method == Method.CURATED:
        context["rules"] = Rule.objects.select_related(*Rule.TARGETS).holding_at(place)[:20]
        said = place.feedback.select_related("track").order_by("-callers", "pk")
        context["feedback"] = said[:SHOWN_FEEDBACK]
        context["shown_ids"] = ",".join(str(result.track.pk) for result in answer.results)
        if listing and (old := listing.served_ids if listing.approved else listing.previous_ids):
            titles = titles_of(old + listing.latest_ids)
            context["change"] = describe(old, listing.latest_ids, titles)
    return context


class PlaceMusicAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        wrap = self.admin_site.admin_view
        approval = wrap(require_POST(self.approval_view))
        return [
            path("<int:place_id>/music/<view>/", wrap(self.music_view), name="catalog_place_music"),
            path("<int:place_id>/approval/", approval, name="catalog_place_approval"),
            path("<int:place_id>/graph/", wrap(self.graph_view), name="catalog_place_graph"),
            *super().get_urls(),
        ]

    def music_view(self, request: HttpRequest, place_id: int, view: str) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if view not in {*Method.values, SIDE_BY_SIDE, WAITING}:
            raise Http404
        place = get_object_or_404(Place, pk=place_id)
        return render(request, "curation/place_music.html", music(place, view))

    def graph_view(self, request: HttpRequest, place_id: int) -> HttpResponse:
        """The page fetches this afterwards, because searching the graph can take a second."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        place = get_object_or_404(Place, pk=place_id)
        ranked = current_library().tracks.relatedness
        read_afresh = awaits_refresh() and len(ranked.roster.ids) <= MAX_MUSICIANS_READ_AFRESH
        return HttpResponse(place_panel(request, place, None if read_afresh else ranked))

    def approval_view(self, request: HttpRequest, place_id: int) -> HttpResponse:
        if not request.user.has_perm(MAY_APPROVE):
            raise PermissionDenied
        place = get_object_or_404(Place, pk=place_id)
        if "withdraw" in request.POST:
            withdraw_all(request, {place: read_ids(request.POST["withdraw"])})
        else:
            approve_all(request, {place: read_ids(request.POST.get("approve", ""))})
        if request.headers.get("X-Requested-With"):  # The page stays, with its unsaved edits.
            return render(request, "unfold/helpers/messages.html")
        return redirect("admin:catalog_place_change", place.pk)
