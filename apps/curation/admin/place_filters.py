"""The filters of the list of places. They are one form, so that a long list of cities fits."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.http import HttpRequest
from unfold import widgets

from apps.catalog import countries
from apps.catalog.models import PlaceQuerySet
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.catalog.queries import spellings, spelt_like
from apps.core.lookups import Among
from apps.curation import attention
from apps.tagging.models import Tag
from apps.tagging.profiles import places_by_tag

SUGGESTED = 300  # The commonest kinds or cities. Any other can be typed.


class FormFilter(admin.SimpleListFilter):
    """A menu of its lookups, in the form that **Apply Filters** sends."""

    template = "curation/filter.html"
    parameter_name: str

    def has_output(self) -> bool:
        return True  # Django would otherwise ignore a filter that has nothing to offer.

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        if not (value := (self.value() or "").strip()):
            return queryset
        if not self.field().valid_value(value):
            raise IncorrectLookupParameters
        return self.narrow(queryset, value)

    def narrow(self, places: PlaceQuerySet, value: str) -> PlaceQuerySet:
        raise NotImplementedError

    def field(self) -> Any:
        choices = [("", "All"), *self.lookup_choices]
        return forms.ChoiceField(choices=choices, widget=widgets.UnfoldAdminSelectWidget)

    def choices(self, changelist: Any) -> Iterator[Any]:
        form = forms.Form(initial={self.parameter_name: self.value()}, auto_id="filter-%s")
        form.fields[self.parameter_name] = field = self.field()
        field.label, field.required = f"By {self.title}", False
        yield form[self.parameter_name]


class TextFilter(FormFilter):
    """Typed, whatever its case and accents."""

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        commonest = islice(spellings(self.parameter_name).values(), SUGGESTED)
        return [(texts[0], texts[0]) for texts in commonest]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        text = (self.value() or "").replace("\0", "").strip()
        return queryset.filter(spelt_like(self.parameter_name, text)) if text else queryset

    def field(self) -> Any:
        attributes = {"list": f"suggested-{self.parameter_name}", "placeholder": "All"}
        return forms.CharField(widget=widgets.UnfoldAdminTextInputWidget(attributes))


class KindFilter(TextFilter):
    title = parameter_name = "kind"


class CityFilter(TextFilter):
    title = parameter_name = "city"


class CountryFilter(FormFilter):
    title = parameter_name = "country"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        codes = {self.value(), *(texts[0] for texts in spellings("country").values())}
        return [(code, name) for code, name in countries.names().items() if code in codes]

    def narrow(self, places: PlaceQuerySet, value: str) -> PlaceQuerySet:
        return places.filter(country=value)


class TagFilter(FormFilter):
    """By the best evidence, as the list shows it."""

    title = parameter_name = "tag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(str(tag.pk), tag.name) for tag in Tag.objects.active()]

    def narrow(self, places: PlaceQuerySet, value: str) -> PlaceQuerySet:
        return places.filter(Among("pk", places_by_tag().get(int(value), ())))


class SensitivityFilter(FormFilter):
    title = parameter_name = "sensitivity"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            *Sensitivity.choices,
            ("suggested-worship", "Worship, suggested and not settled"),
            ("suggested-remembrance", "Remembrance, suggested and not settled"),
            ("unchecked", "Not checked yet"),
        ]

    def narrow(self, places: PlaceQuerySet, value: str) -> PlaceQuerySet:
        if value in Sensitivity.values:
            return places.with_sensitivity(value)
        return places.filter(sensitivity="", suggested_sensitivity=value.partition("-")[2])


class PolicyFilter(FormFilter):
    title, parameter_name = "music policy", "policy"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [*MusicPolicy.choices]

    def narrow(self, places: PlaceQuerySet, value: str) -> PlaceQuerySet:
        return places.with_policy(value)


class ApprovalFilter(FormFilter):
    title = parameter_name = "approval"
    STATES: dict[str, tuple[str, Callable[[PlaceQuerySet], PlaceQuerySet]]] = {
        "yes": ("Approved", lambda places: places.filter(listing__approved_at__isnull=False)),
        "changed": ("A change waits", lambda places: places.filter(listing__needs_review=True)),
        "no": ("Not approved", lambda places: places.filter(listing__approved_at=None)),
        "needed": ("Quiet until approved", lambda places: places & attention.awaiting_approval()),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(state, label) for state, (label, _) in self.STATES.items()]

    def narrow(self, places: PlaceQuerySet, value: str) -> PlaceQuerySet:
        return self.STATES[value][1](places)


class AttentionFilter(attention.AttentionFilter, FormFilter):
    pass


PLACE_FILTERS = [
    *(KindFilter, CountryFilter, CityFilter, TagFilter),
    *(SensitivityFilter, PolicyFilter, ApprovalFilter, AttentionFilter),
]
