"""Sheets whose only name or description is in a stated language, as with `name_en` alone.

Such a column gives a new place its own text. To a stored place it may bring a translation.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from apps.catalog.models import Place
from apps.core.formats.tables import title_key
from apps.core.languages import ENGLISH
from apps.core.sheets import Row, Sheet
from apps.core.texts import TEXTS, key_of, keys_of
from apps.imports.changes import is_same
from apps.imports.places.headers import COLUMNS


def stated_languages(sheet: Sheet) -> dict[str, str]:
    """Return, by text, the language that the header of its own column states."""
    return {
        text: language
        for text in TEXTS
        for language, key in keys_of(text).items()
        if key not in sheet.columns
        if title_key(sheet.titles.get(text, "")) in map(title_key, [key, *COLUMNS[key]])
    }


def as_translations(row: Row, sheet: Sheet, stated: Mapping[str, str]) -> tuple[Row, Sheet]:
    """Name the columns as their export did, before its own texts' columns were deleted."""
    keys = {text: key_of(text, language) for text, language in stated.items()}
    cells = {keys.get(column, column): cell for column, cell in row.cells.items()}
    columns = [keys.get(column, column) for column in sheet.columns]
    return replace(row, cells=cells), replace(sheet, columns=columns)


def for_stored_place(
    values: Mapping[str, Any], place: Place, stated: Mapping[str, str], *, is_export: bool
) -> dict[str, Any]:
    """Put each text where it belongs: only one in the place's own language replaces its own."""
    values = dict(values)
    for text, language in stated.items():
        if text in values:
            values[key_of(text, language)] = values.pop(text)
        if is_export:
            continue
        # English is taken for its language, unless it is known to be a translation.
        own = place.imported_in or ("" if getattr(place, key_of(text, ENGLISH)) else ENGLISH)
        if key_of(text, own) in values:
            values[text] = values.pop(key_of(text, own))
        key = key_of(text, language)
        if is_same(getattr(place, text), values.get(key)) and not getattr(place, key):
            del values[key]
    return values
