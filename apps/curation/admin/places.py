"""Places in the admin: their list, their form, their map, and merging them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import capfirst, get_text_list
from unfold import widgets
from unfold.admin import ModelAdmin

from apps.catalog.map_clusters import bounds_of, markers_response, tiles
from apps.catalog.models import Picture, Place
from apps.catalog.pictures import PictureError, suffix_of
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.catalog.search import search_places
from apps.catalog.years import read_year, show_in_english
from apps.core.admin import TabularInline, found_by_search, translation_fieldsets
from apps.core.sheets import CellError
from apps.core.storage.base import StorageError
from apps.curation.admin.actions import MergingAdmin
from apps.curation.admin.items import TaggedAdmin
from apps.curation.admin.place_actions import UNDECIDED, PlaceActionsAdmin
from apps.curation.admin.place_filters import PLACE_FILTERS
from apps.curation.admin.place_music import PlaceMusicAdmin, music
from apps.curation.forms import TaggedForm
from apps.curation.merges.places import disagreements, facts_of
from apps.guides.admin.introductions import IntroducedAdmin, IntroductionInline

ABOUT = ["name", "description", ("kind", "style")]


class PlaceMapAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.map_view)
        return [path("map/", view, name="catalog_place_map"), *super().get_urls()]

    def map_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        places = Place.objects.all()
        if request.GET:
            return markers_response(places, request.GET, _change_url)
        context = {"title": "Map", "opts": self.opts, "tiles": tiles(), "bounds": bounds_of(places)}
        return render(request, "curation/map.html", self.admin_site.each_context(request) | context)


def _change_url(place: Place) -> str:
    return reverse("admin:catalog_place_change", args=[place.pk])


class PlaceMergingAdmin(MergingAdmin):
    merge_help = (
        "It keeps its own name and details, and takes over the others’ pictures, votes, rules, "
        "stops and all else. Their signs, ids and rows in sheets lead to it."
    )

    def disagreements(self, survivor: Place, others: Sequence[Place]) -> list[str]:
        return disagreements(survivor, others)

    def merge_label(self, item: Place) -> str:
        return " · ".join([f"{item} (id {item.pk})", *facts_of(item)])


class PictureInput(widgets.UnfoldAdminFileFieldWidget):
    def is_initial(self, value: Any) -> bool:
        return False  # A stored file has no address of its own to link to.


class PictureField(forms.ImageField):
    def to_python(self, data: Any) -> Any:
        if getattr(data, "size", 0):
            try:
                suffix_of(data)
            except PictureError as error:
                raise forms.ValidationError(capfirst(str(error))) from error
            data.seek(0)
        return super().to_python(data)


class PictureInline(TabularInline):
    model = Picture
    extra = 0
    fields = ["thumbnail", "image", "caption", "credit"]
    readonly_fields = ["thumbnail"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "image":
            kwargs |= {"widget": PictureInput, "form_class": PictureField}
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.display(description="")
    def thumbnail(self, picture: Picture) -> str:
        if not picture.pk:
            return ""
        return format_html('<img class="pm-thumbnail" src="{}" alt="">', picture.get_absolute_url())


class PlaceForm(TaggedForm):
    """One box holds the year and its precision, so that neither is left over from the other."""

    year = forms.CharField(
        required=False,
        max_length=100,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="When it was built: 1496, c. 1750, 1880s, 12th century or 44 BCE.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.stored_precision = self.instance.year_precision
        if self.instance.year is not None and self.stored_precision:
            self.initial["year"] = show_in_english(self.instance.year, self.stored_precision)

    def clean_year(self) -> int | None:
        place: Place = self.instance
        if "year" not in self.changed_data:
            return place.year
        text = self.cleaned_data["year"]
        try:
            year, place.year_precision = read_year(text) if text else (None, "")
        except CellError as error:
            raise forms.ValidationError(capfirst(str(error))) from error
        return year


@admin.register(Place)
class PlaceAdmin(
    IntroducedAdmin,
    PlaceActionsAdmin,
    PlaceMergingAdmin,
    PlaceMusicAdmin,
    PlaceMapAdmin,
    TaggedAdmin,
):
    form = PlaceForm
    list_display = ["name", "city", "country", "kind", "tag_list", "respect", "is_published"]
    actions = [*PlaceActionsAdmin.actions, "merge_selected"]
    list_filter = [*PLACE_FILTERS, "is_published", "is_demo"]
    list_filter_submit = True
    show_facets = admin.ShowFacets.NEVER
    search_fields = ["name", "city", "kind", "style"]
    inlines = [PictureInline, IntroductionInline]
    readonly_fields = ["evidence", "position", "suggestion", "built"]
    fieldsets = [
        ("Place", {"fields": [*ABOUT, ("year", "is_published")]}),
        ("Respect", {"fields": ["suggestion", ("sensitivity", "music_policy")]}),
        ("Music", {"fields": ["balance"]}),
        ("Where", {"fields": [("city", "country"), ("latitude", "longitude"), "position", "iri"]}),
        *translation_fieldsets(),
    ]
    change_form_outer_before_template = "curation/place_music_region.html"
    change_form_outer_after_template = "curation/place_knowledge.html"

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if obj is None or self.has_change_permission(request, obj):
            return fieldsets
        read_only = {"fields": [*ABOUT, ("built", "is_published")]}
        return [(title, read_only if title == "Place" else part) for title, part in fieldsets]

    def edited_fields(self, form: Any, formsets: Any) -> list[str]:
        is_refined = form.instance.year_precision != form.stored_precision
        return [*super().edited_fields(form, formsets), *["year_precision"] * is_refined]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if place := context["original"]:
            context |= music(place)
        return super().render_change_form(request, context, *args, **kwargs)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if not search_term:
            return queryset, False
        return found_by_search(request, queryset, search_places(search_term, with_drafts=True))

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if undecided := UNDECIDED.get(db_field.name):
            kwargs["choices"] = db_field.get_choices(blank_choice=[("", undecided)])
        return super().formfield_for_choice_field(db_field, request, **kwargs)

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        """If a picture cannot be stored, nothing is saved, so the ones before it must go too."""
        new = [one.instance for one in formset if "image" in one.changed_data]
        uploaded_as = [picture.image.name for picture in new]
        try:
            super().save_formset(request, form, formset, change)
        except StorageError:
            with suppress(StorageError):
                for picture, name in zip(new, uploaded_as, strict=True):
                    if picture.image and picture.image.name != name:  # Storing renames it.
                        picture.image.delete(save=False)
            raise

    @admin.display(description="Respect")
    def respect(self, place: Place) -> str:
        if not place.is_checked and not place.music_policy:
            return "Not checked yet"
        in_force = Sensitivity(place.sensitivity_in_force), MusicPolicy(place.policy_in_force)
        usual = Sensitivity.NONE, MusicPolicy.AUTOMATIC
        return ", ".join(str(one.label) for one in in_force if one not in usual).capitalize()

    @admin.display(description="Year")
    def built(self, place: Place) -> str:
        return place.year_text

    @admin.display(description="Map")
    def position(self, place: Place) -> str:
        return render_to_string("curation/place_position.html", {"place": place, "tiles": tiles()})

    @admin.display(description="Suggested sensitivity")
    def suggestion(self, place: Place) -> str:
        if not place.suggested_sensitivity:
            return "Not checked yet."
        cues = get_text_list([f"“{cue}”" for cue in place.sensitivity_cues], "and")
        return f"{place.get_suggested_sensitivity_display()}{cues and f', because of {cues}'}."
