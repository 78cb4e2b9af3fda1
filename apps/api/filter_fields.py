"""Kinds of filter. Unlike django-filter's own, each refuses a value that it cannot read."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field
from rest_framework.fields import BooleanField

from apps.api.fields import MAX_ID, check_latitude, listed

MAX_TEXT = 1000


class SwitchField(forms.Field):
    def to_python(self, value: Any) -> bool | None:
        """A switch that is off filters nothing."""
        if not value or value.lower() in BooleanField.FALSE_VALUES:
            return None
        if value.lower() not in BooleanField.TRUE_VALUES:
            raise ValidationError("Must be a valid boolean.")
        return True


class ListField(forms.Field):
    """Items with commas between. An option that is given twice adds to its list."""

    widget = forms.SelectMultiple

    def to_python(self, value: Any) -> list[str]:
        return listed(",".join(value))


class BoxField(forms.CharField):
    """West, south, east and north. A zoomed-out map counts on past 180° and past the poles."""

    edge = forms.FloatField(min_value=-1e6, max_value=1e6)

    def clean(self, value: Any) -> Any:
        if not (text := super().clean(value)):
            return None
        if len(parts := text.split(",")) != 4:
            raise ValidationError("Give four numbers: west,south,east,north.")
        west, south, east, north = map(self.edge.clean, parts)
        if south > north:
            raise ValidationError("South is above north. Give west,south,east,north.")
        if south > 90 or north < -90:
            check_latitude(south)
        return west, south, east, north


class DescribedFilter(filters.Filter):
    """Tells the OpenAPI schema of its limits, which drf-spectacular cannot find in a form field."""

    schema: dict[str, Any] = {"type": "string"}
    limits: dict[str, int] = {}

    def __init__(self, *, help_text: str, **kwargs: Any) -> None:
        super().__init__(**self.limits, **kwargs)
        extend_schema_field(self.schema | {"description": help_text})(self)


class TextFilter(DescribedFilter):
    field_class = forms.CharField
    schema = {"type": "string", "maxLength": MAX_TEXT}
    limits = {"max_length": MAX_TEXT}


class IdFilter(DescribedFilter):
    field_class = forms.IntegerField
    schema = {"type": "integer", "format": "int64", "minimum": 1, "maximum": MAX_ID}
    limits = {"min_value": 1, "max_value": MAX_ID}


class SwitchFilter(DescribedFilter):
    field_class = SwitchField
    schema = {"type": "boolean", "default": False}


class ListFilter(DescribedFilter):
    field_class = ListField


class BoxFilter(DescribedFilter):
    field_class = BoxField
