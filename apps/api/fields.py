"""Fields for options and bodies. Each refuses what the database or the mathematics cannot take."""

import math
import re
from collections.abc import Callable
from typing import Any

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
        raise serializers.ValidationError(message[0].upper() + message[1:]) from None


def _latitude(degrees: float) -> float:
    if abs(degrees) > 90:
        swap = " Are latitude and longitude swapped?" * (abs(degrees) <= 180)
        raise serializers.ValidationError(f"Latitude {degrees} is not between -90 and 90.{swap}")
    return degrees


class NumberField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if isinstance(data, bool) or not math.isfinite(number):
            self.fail("invalid")
        return number


@extend_schema_field({"type": "number", "minimum": -90, "maximum": 90})
class LatitudeField(NumberField):
    def to_internal_value(self, data: Any) -> float:
        return _latitude(super().to_internal_value(data))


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
        if len(items := split_list(data, ",;")) > MAX_LISTED:
            raise serializers.ValidationError(f"Give at most {MAX_LISTED:,}.")
        return items


class GenresOption(ListOption):
    def to_internal_value(self, data: str) -> list[Genre]:
        return read(lookup.genres, ",".join(super().to_internal_value(data)))


class IdsOption(ListOption):
    def to_internal_value(self, data: str) -> frozenset[int]:
        items = super().to_internal_value(data)
        if not all(re.fullmatch("[0-9]{1,18}", item) for item in items):
            raise serializers.ValidationError("Give ids with commas between, such as 7,12.")
        return frozenset(map(int, items))


class BoxOption(serializers.CharField):
    """West, south, east and north. A zoomed-out map counts on past 180° and past the poles."""

    def run_validation(self, data: Any = empty) -> Any:
        if not (text := super().run_validation(data)):
            return None
        if len(parts := text.split(",")) != 4:
            raise serializers.ValidationError("Give four numbers: west,south,east,north.")
        west, south, east, north = map(_EDGE.run_validation, parts)
        if south > north:
            raise serializers.ValidationError("South is above north. Give west,south,east,north.")
        if south > 90 or north < -90:
            _latitude(south)
        return west, south, east, north


_EDGE = NumberField(min_value=-1e6, max_value=1e6)
