from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from django.utils.html import format_html
from unfold import widgets
from unfold.admin import TabularInline

from apps.catalog.models import Picture, Place
from apps.catalog.signals import announce_places
from apps.curation.admin.importing import ItemSheetForm, switch
from apps.curation.admin.items import TaggedAdmin
from apps.curation.sheets.exports import PlaceExport
from apps.knowledge.panels import place_panel
from apps.recommendations.answers import recommend
from apps.recommendations.models import Method
from apps.recommendations.refreshing import is_stale


class PlaceSheetForm(ItemSheetForm):
    draft = switch("Add as drafts", "New places stay out of the API and the survey.")


class PictureInput(widgets.UnfoldAdminFileFieldWidget):
    def is_initial(self, value: Any) -> bool:
        return False  # A stored file has no address of its own to link to.


class PictureInline(TabularInline):
    model = Picture
    extra = 0
    fields = ["thumbnail", "image", "caption", "credit"]
    readonly_fields = ["thumbnail"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "image":
            kwargs["widget"] = PictureInput
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.display(description="")
    def thumbnail(self, picture: Picture) -> str:
        if not picture.pk:
            return ""
        return format_html('<img class="pm-thumbnail" src="{}" alt="">', picture.get_absolute_url())


@admin.register(Place)
class PlaceAdmin(TaggedAdmin):
    list_display = ["name", "city", "country", "kind", "tag_list", "is_published"]
    list_filter = ["is_published", "is_demo"]
    search_fields = ["name", "city", "kind", "style"]
    inlines = [PictureInline]
    readonly_fields = ["evidence"]
    fieldsets = [
        ("Place", {"fields": ["name", "description", ("kind", "style"), ("year", "is_published")]}),
        ("Where", {"fields": [("city", "country"), ("latitude", "longitude"), "iri"]}),
    ]
    change_form_outer_before_template = "curation/place_music_region.html"
    change_form_outer_after_template = "curation/place_knowledge.html"
    resource_classes = [PlaceExport]
    import_form_class = PlaceSheetForm
    import_help = (
        "A row for each place, with a name column and any of latitude, longitude, city, country, "
        "year, style, kind, description, iri and tags."
    )

    def announce(self, item: Place | None = None) -> None:
        announce_places([item.pk] if item else None)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.music_view)
        music = path("<int:place_id>/music/<method>/", view, name="catalog_place_music")
        return [music, *super().get_urls()]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if place := context["original"]:
            context |= music(place, Method.CURATED) | {"knowledge": place_panel(request, place)}
        return super().render_change_form(request, context, *args, **kwargs)

    def music_view(self, request: HttpRequest, place_id: int, method: str) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if method not in Method.values:
            raise Http404
        place = get_object_or_404(Place, pk=place_id)
        return render(request, "curation/place_music.html", music(place, Method(method)))


def music(place: Place, method: Method) -> dict[str, Any]:
    stale = is_stale(place)  # Read first: an old list must never be shown as the new one.
    return {
        "place": place,
        "is_stale": stale,
        "answer": recommend(place, method),
        "methods": [*Method],
    }
