import re
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_POST

from apps.catalog.map_clusters import markers_response
from apps.catalog.models import Place
from apps.catalog.search import search_places
from apps.core.admin import found_by_search, translation_fieldsets
from apps.core.identity import public_url
from apps.core.lookups import Among, in_order
from apps.guides import exports
from apps.guides.admin.introductions import IntroducedAdmin, StopIntroductionInline
from apps.guides.admin.walk_form import WalkForm, describe
from apps.guides.documents import document_of
from apps.guides.models import LostStop, Walk
from apps.guides.playlists import playlist_for
from apps.guides.search import search_walks
from apps.guides.stops import save_walk

FOUND_AT_ONCE = 10


@admin.register(Walk)
class WalkAdmin(IntroducedAdmin):
    form = WalkForm
    list_display = ["name", "stop_count", "is_published"]
    list_filter = ["is_published"]
    search_fields = ["name"]
    view_on_site = False
    change_form_outer_after_template = "guides/playlist.html"

    class Media:
        css = {"all": ["guides/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Walk]:
        walks = super().get_queryset(request).annotate(stop_count=Count("stops"))
        return walks.defer("route").order_by("name", "pk")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if not search_term:
            return queryset, False
        return found_by_search(request, queryset, search_walks(Walk.objects.all(), search_term))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        about = ("Walk", {"fields": ["name", "description", ("speed_km_h", "is_published")]})
        if obj and not self.has_change_permission(request, obj):
            return [about, *translation_fieldsets()]
        route = ["gpx", "passing_m", *["forget_route"] * bool(obj and obj.route)]
        way = [(None, {"fields": ["itinerary"]}), ("Route", {"fields": route})]
        return [about, *way, *translation_fieldsets()]

    def get_inlines(self, request: HttpRequest, obj: Any) -> Any:
        return [StopIntroductionInline] if obj else []  # A new walk has no stops to choose from.

    def save_model(self, request: HttpRequest, obj: Walk, form: Any, change: bool) -> None:
        obj.mark_edited(form.changed_data)
        save_walk(obj, form.stops)
        if not form.stops:
            messages.warning(request, "The route passes no published place. Add stops on the map.")

    def response_post_save_add(self, request: HttpRequest, obj: Walk) -> HttpResponse:
        """Stay with a new walk, as its playlist shows only once it is saved."""
        return redirect("admin:guides_walk_change", obj.pk)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if context["original"]:
            walk = Walk.objects.get(pk=context["original"].pk)  # Without a refused form's values.
            context |= {
                "walk": walk,
                "playlist": playlist_for(walk),
                "left_out": [stop.place for stop in walk.stops.all() if not stop.is_public],
                "formats": exports.FORMATS,
            }
        return super().render_change_form(request, context, *args, **kwargs)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Its bundle is part of a walk, and needs no permission of its own.
        listed, counts, needed, protected = super().get_deleted_objects(objs, request)
        return listed, counts, needed & {self.opts.verbose_name}, protected

    def get_urls(self) -> list[URLPattern]:
        wrap = self.admin_site.admin_view
        return [
            path("places/", wrap(self.places_view), name="guides_walk_places"),
            path(
                "<int:walk_id>/export.<suffix>", wrap(self.export_view), name="guides_walk_export"
            ),
            path("dismiss/", wrap(self.dismiss_view), name="guides_walk_dismiss"),
            *super().get_urls(),
        ]

    @method_decorator(require_POST)
    def dismiss_view(self, request: HttpRequest) -> HttpResponse:
        """Only the lost stops that the page showed: there may be more by now."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        ids = [pk for pk in request.POST.getlist("lost") if re.fullmatch("[0-9]{1,18}", pk)]
        LostStop.objects.filter(Among("pk", [*map(int, ids)])).update(is_dismissed=True)
        return redirect("admin:guides_walk_changelist")

    def places_view(self, request: HttpRequest) -> HttpResponse:
        """Give the editor the places in a map's box, or those that a search finds."""
        if not (self.has_add_permission(request) or self.has_change_permission(request)):
            raise PermissionDenied
        places = Place.objects.exclude(latitude=None)
        if "search" not in request.GET:
            return markers_response(places, request.GET, Place.get_absolute_url)
        found = in_order(places, search_places(request.GET["search"], with_drafts=True))
        return JsonResponse({"results": [*map(describe, found[:FOUND_AT_ONCE])]})

    def export_view(self, request: HttpRequest, walk_id: int, suffix: str) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if suffix not in exports.FORMATS:
            raise Http404
        walk = get_object_or_404(Walk, pk=walk_id)
        document = document_of(
            walk, playlist_for(walk), lambda track: public_url(request, track.audio_path)
        )
        return exports.download(document, suffix)

    @admin.display(description="Stops", ordering="stop_count")
    def stop_count(self, walk: Any) -> int:
        return walk.stop_count
