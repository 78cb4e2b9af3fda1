"""Serializer fields. Those that read refuse what the database or the mathematics cannot take."""

import math
import re
from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from django.http import QueryDict
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import empty

from apps.catalog import lookup
from apps.catalog.models import Genre
from apps.core.names import tidy
from apps.core.sheets import CellError, split_list

MAX_ID = 2**63 - 1
MAX_LISTED = 1000


def read(reader: Callable[[Any], Any], text: Any) -> Any:
    """Read a value as the importers would."""
    try:
        return reader(text)
    except CellError as error:
        message = str(error)
        raise ValidationError(message[0].upper() + message[1:]) from None


def check_latitude(degrees: float) -> float:
    if abs(degrees) > 90:
        swap = " Are latitude and longitude swapped?" * (abs(degrees) <= 180)
        raise ValidationError(f"Latitude {degrees} is not between -90 and 90.{swap}")
    return degrees


def listed(text: str) -> list[str]:
    if len(items := split_list(text, ",;")) > MAX_LISTED:
        raise ValidationError(f"Give at most {MAX_LISTED:,}.")
    return items


class NumberField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if isinstance(data, bool) or not math.isfinite(number):
            self.fail("invalid")
        return number


@extend_schema_field({"type": "number", "minimum": -90, "maximum": 90})
class LatitudeField(NumberField):
    def to_internal_value(self, data: Any) -> float:
        return check_latitude(super().to_internal_value(data))


class LongitudeField(NumberField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=-180, max_value=180, **kwargs)


class IdField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_ID, **kwargs)


class LineField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        return tidy(super().to_internal_value(data))


@extend_schema_field(str)
class ListOption(serializers.Field[Any, Any, Any, Any]):
    """Items with commas between. An option that is given twice adds to its list."""

    def get_value(self, dictionary: Any) -> Any:
        assert isinstance(dictionary, QueryDict)
        assert self.field_name
        return ",".join(dictionary.getlist(self.field_name)).strip(", ") or empty

    def to_internal_value(self, data: str) -> Any:
        return listed(data)


class GenresOption(ListOption):
    def to_internal_value(self, data: str) -> list[Genre]:
        return read(lookup.genres, ",".join(super().to_internal_value(data)))


class IdsOption(ListOption):
    def to_internal_value(self, data: str) -> frozenset[int]:
        items = super().to_internal_value(data)
        if not all(re.fullmatch("[0-9]{1,18}", item) for item in items):
            raise ValidationError("Give ids with commas between, such as 7,12.")
        return frozenset(map(int, items))


class StringsField(serializers.ListField):
    child = serializers.CharField()


class PathField(serializers.URLField):
    """A path on this site, given as a whole address."""

    def to_representation(self, path: str) -> str:
        return self.context["origin"] + path


class FractionField(serializers.FloatField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=1, **kwargs)

    def to_representation(self, value: float) -> Any:
        return round(float(value), 6)


class MetresField(serializers.FloatField):
    def to_representation(self, value: float) -> Any:
        return round(value, 1)
