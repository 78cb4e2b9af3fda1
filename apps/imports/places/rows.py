"""Reading what a sheet or a map file says about places."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any
from uuid import UUID

from apps.catalog import cells
from apps.catalog.models import Place
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.catalog.years import Dating, YearPrecision, names_centuries, read_year
from apps.core.names import some_of, tidy
from apps.core.sheets import CellError, Problems, Row, Sheet
from apps.core.texts import all_keys, keys_of
from apps.imports.changes import check_length, read_values
from apps.imports.origins import Origin, origin_of, restore_keys
from apps.imports.places.addresses import whereabouts
from apps.imports.places.translations import as_translations, stated_languages
from apps.jobs.progress import Progress
from apps.tagging.words import Vocabulary

# How people and programs write "not known", and the columns in which it can mean nothing else.
UNKNOWN = {"-", "–", "?", "n/a", "n.a.", "na", "nan", "none", "null", "unknown"}
UNKNOWN |= {"k.a.", "k. a.", "unbekannt", "inconnu", "sconosciuto", "desconocido", "onbekend"}
UNKNOWN |= {"n.d.", "brak", "b.d.", "—", "不明"}
NEVER_WORDS = {"latitude", "longitude", "coordinates", "year", "iri"}
# Well-known text, which may name its coordinate system, or GeoJSON.
_SHAPE = re.compile(r"(?:SRID=(\d+);)? *((?:MULTI|POINT|LINE|POLYGON|GEOMETRY|\{).*)", re.I | re.S)
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")


def _source_id(cell: str) -> str:
    if _ROUNDED_NUMBER.fullmatch(cell):
        raise CellError(
            f"a spreadsheet has rounded the source_id to “{cell}”. Open the first file again, with "
            "that column as text."
        )
    return tidy(cell)


@lru_cache(4096)
def _year(counts_centuries: bool, cell: str) -> Dating:
    is_century = counts_centuries and re.fullmatch(r"\d\d?\.?", cell)
    return read_year(f"{cell} century" if is_century else cell)


def _precision(cell: str) -> str:
    if (word := cell.lower()) not in {*YearPrecision.values, "exact"}:
        raise CellError(f"“{cell[:40]}” is not exact, about, decade or century.")
    return "" if word == "exact" else word


# A fault in one of these stops the import: a place would be misplaced, mistaken or exposed.
ESSENTIAL: dict[str, Callable[[str], Any]] = {
    "source_id": _source_id,
    "name": tidy,
    "latitude": cells.latitude,
    "longitude": cells.longitude,
    "is_published": cells.yes_or_no,
    "sensitivity": partial(cells.choice, Sensitivity),
    "music_policy": partial(cells.choice, MusicPolicy),
}
# A fault in one of these is reported, and the cell says nothing.
DESCRIPTIVE: dict[str, Callable[[str], Any]] = {
    "city": lru_cache(4096)(tidy),
    "country": lru_cache(1024)(cells.country),
    "style": lru_cache(1024)(tidy),
    "kind": lru_cache(1024)(tidy),
    "description": lambda text: text.replace("\r\n", "\n"),
    "iri": cells.iri,
}
DESCRIPTIVE |= dict.fromkeys(keys_of("name").values(), tidy)
DESCRIPTIVE |= dict.fromkeys(keys_of("description").values(), DESCRIPTIVE["description"])
IN_DEGREES = {"", "4326", "EPSG:4326", "WGS84", "WGS 84"}
MAY_HOLD_HTML = ["name", "city", "style", "kind", "description", "address", *all_keys()]
LOCATING = {"latitude", "longitude", "coordinates", "address"}
FAULTS_NAMED = 50
NO_TAGS: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class PlaceRow:
    row: Row
    values: dict[str, Any]
    uuid: UUID | None
    tag_ids: frozenset[int]
    origin: Origin

    def says_the_same(self, other: "PlaceRow") -> bool:
        return (self.values, self.tag_ids) == (other.values, other.tag_ids)


def read_rows(sheet: Sheet, progress: Progress) -> list[PlaceRow]:
    """A nameless row is a slip, but maps are full of nameless things: those are skipped."""
    problems, reader = Problems(sheet.name, sheet.unit), _RowReader(sheet)
    rows, nameless = [], []
    restore_keys(sheet, Place)
    for row in progress.over("Reading places", sheet.rows):
        if sheet.is_map and "name" not in row.cells:
            nameless.append(row.number)
            continue
        with problems.at(row.number):
            rows.append(reader.read(row))
    problems.raise_any()
    if nameless:
        progress.count("skipped", len(nameless))
        progress.note(
            f"{sheet.name}: skipped for want of a name: {sheet.unit} {some_of(nameless)}."
        )
    for note in reader.notes():
        progress.note(note)
    return rows


class _RowReader:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.vocabulary = sheet, Vocabulary()
        self.should_locate = sheet.is_map or bool(LOCATING.intersection(sheet.columns))
        self.stated_languages = stated_languages(sheet)
        self.counts_centuries = names_centuries(sheet.titles.get("year", ""))
        self.faults: list[str] = []
        self.unnamed_faults = 0
        self.unplaced: list[str] = []
        self.at_zero: list[str] = []
        self.first_pair = ""

    def read(self, row: Row) -> PlaceRow:
        # In our own exports, HTML and a position of 0, 0 are what a curator typed.
        is_export = "uuid" in row.cells
        pair = "" if "latitude" in row.cells else row.cells.get("coordinates", "")
        _prepare(row.cells, is_export)
        values = read_values(row, Place, ESSENTIAL)
        if not (name := values.get("name")):
            raise CellError("the place has no name.")
        if ("latitude" in values) != ("longitude" in values):
            raise CellError("give both latitude and longitude, or neither.")
        if "latitude" in values and _lies_elsewhere(row.cells.get("coordinates", ""), values):
            raise CellError(
                "its coordinates are far from its latitude and longitude. If those columns hold "
                "something else, such as a width and a length, rename them."
            )
        try:
            uuid = UUID(row.cells["uuid"]) if is_export else None
        except ValueError:
            raise CellError(f"“{row.cells['uuid']}” is not a UUID.") from None
        if not is_export and values.get("latitude") == values.get("longitude") == 0:
            del values["latitude"], values["longitude"]
            self.at_zero.append(name)
        elif not is_export and self.should_locate and "latitude" not in values:
            self.unplaced.append(name)
        elif pair.startswith("[") or (self.sheet.is_map and ";" in pair):  # A list, in any order.
            self.first_pair = self.first_pair or f"{name} is at latitude {values['latitude']}"

        for column, read in DESCRIPTIVE.items():
            if column in row.cells and (value := self._described(row, column, read)) is not None:
                values[column] = value
        if "address" in row.cells and not {"city", "country"} <= values.keys():
            city, country = whereabouts(row.cells["address"], values.get("country", ""))
            values = {k: v for k, v in [("city", city), ("country", country)] if v} | values
        tag_ids = self._described(row, "tags", self.vocabulary) or NO_TAGS
        source = row, self.sheet
        if is_export and self.stated_languages:
            source = as_translations(*source, self.stated_languages)
        origin = origin_of(*source, Place)
        return PlaceRow(row, values | self._dating(row, origin), uuid, tag_ids, origin)

    def _dating(self, row: Row, origin: Origin) -> dict[str, Any]:
        """A year brings its precision: that of its own words, or else of the column for it."""
        if not (dating := self._described(row, "year", partial(_year, self.counts_centuries))):
            is_emptied = origin.has_edited("year") and "year" in origin.blank
            return {"year_precision": ""} if is_emptied else {}
        is_left_over = origin.has_edited("year") and not origin.has_edited("year_precision")
        precision = dating.precision
        if "year_precision" in row.cells and not (precision or is_left_over):
            precision = self._described(row, "year_precision", _precision)
        return {} if precision is None else {"year": dating.year, "year_precision": precision}

    def _described(self, row: Row, column: str, read: Callable[[str], Any]) -> Any:
        """A faulty cell stays in the row, so that it does not count as one that was emptied."""
        if column not in row.cells:
            return None
        try:
            if isinstance(value := read(row.cells[column]), str):
                check_length(Place, column, value)
        except CellError as error:
            if len(self.faults) < FAULTS_NAMED:
                self.faults.append(
                    f"{self.sheet.name}, {self.sheet.unit} {row.number}: "
                    f"{row.cells['name']} gets no {column} from it: {error}"
                )
            else:
                self.unnamed_faults += 1
            return None
        return value

    def notes(self) -> Iterator[str]:
        name = self.sheet.name
        yield from self.faults
        if self.unnamed_faults:
            yield f"{name}: {self.unnamed_faults:,} more cells could not be read, and are left out."
        if self.at_zero:
            yield (
                f"{name}: 0, 0 lies in the Gulf of Guinea, and is taken as no position: "
                f"{some_of(self.at_zero)}."
            )
        if self.first_pair:
            yield (
                f"{name}: its coordinates are read with the latitude first, so {self.first_pair}. "
                "If that is its longitude, swap them."
            )
        if self.unplaced:
            yield f"{name}: it gives no position for {some_of(self.unplaced)}."


def _lies_elsewhere(pair: str, values: dict[str, Any]) -> bool:
    """Are these two numbers, in either order, more than a degree from the row's position?"""
    try:
        given = sorted(map(cells.longitude, cells.position(pair))) if pair else None
    except CellError:
        return False
    return bool(given and math.dist(given, sorted([values["latitude"], values["longitude"]])) > 1)


def _prepare(given: dict[str, str], is_export: bool) -> None:
    """Put what the row says under the names of a place's fields. A second call changes nothing."""
    for column in given.keys() & NEVER_WORDS:
        if given[column].lower() in UNKNOWN:
            del given[column]
    if "country_code" in given:
        given["country"] = given["country_code"]
    if position := _position(given):
        given["latitude"], given["longitude"] = position
        given.pop("crs", None)
    for column in () if is_export else given.keys() & MAY_HOLD_HTML:
        given[column] = cells.plain_text(given[column])
        if not given[column]:
            del given[column]


def _position(given: dict[str, str]) -> tuple[str, str] | None:
    """Return the latitude and longitude, if the row gives them in any other way."""
    system = given.get("crs", "")
    if {"latitude", "longitude"} <= given.keys():
        if system.upper() in IN_DEGREES:
            return None
        shape = f"POINT ({given['longitude']} {given['latitude']})"
    elif match := _SHAPE.fullmatch(given.get("coordinates", "")):
        system, shape = match[1] or system, match[2]
    else:
        return cells.position(given["coordinates"]) if "coordinates" in given else None

    from apps.core.formats import geometry  # It loads GEOS, which most sheets need not wait for.

    projection = geometry.projection_from(system) if system else None
    shape = cells.narrow(shape)
    if shape.upper().startswith("POINT"):  # A comma in it can only be a decimal one.
        shape = shape.replace(",", ".")
    point = geometry.point_of(shape, projection)
    return point and (str(point[0]), str(point[1]))
