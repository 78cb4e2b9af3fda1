"""Reading what a sheet or a map file says about places."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any
from uuid import UUID

from apps.catalog import cells
from apps.catalog.models import Place
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.names import some_of, tidy
from apps.core.sheets import CellError, Problems, Row, Sheet
from apps.imports import stamps
from apps.imports.changes import read_values
from apps.imports.origins import Origin, origin_of, restore_keys
from apps.jobs.progress import Progress
from apps.tagging.words import Vocabulary

COLUMNS = {
    "name": ["name en", "place name", "place", "title", "site name", "nom", "nome", "nombre"],
    "latitude": ["lat", "breitengrad", "latitud", "latitudine", "y"],
    "longitude": ["lon", "lng", "long", "längengrad", "longitud", "longitudine", "x"],
    "coordinates": ["coords", "coord", "lat lon", "lat lng", "lat long"],
    "city": ["town", "addr city", "stadt", "ville"],
    "country_code": ["iso", "iso code"],
    "country": ["addr country", "pays"],
    "year": ["year built", "built", "baujahr"],
    "style": ["architectural style", "building architecture"],
    "kind": ["osm kind", "type", "category"],
    "description": ["description en", "short description en", "desc", "beschreibung"],
    "tags": [],
    "iri": ["graph iri", "uri", "wikidata", "qid"],
    "is_published": ["published"],
    "sensitivity": [],
    "music_policy": [],
    "source_id": ["osm id", "id no"],
    "id": [
        *("place id", "site id", "poi id", "object id", "objectid", "objekt id", "record id"),
        *("external id", "asset id", "identifier", "ref", "reference"),
    ],
    "uuid": [],
    "profile": [],  # Exports show the best evidence here, for reading only.
    "suggested_sensitivity": [],  # Likewise.
    stamps.COLUMN: [],
}
REQUIRED = [["name"]]
# How people and programs write "not known", and the columns in which it can mean nothing else.
UNKNOWN = {"-", "–", "?", "n/a", "n.a.", "na", "nan", "none", "null", "unknown"}
NEVER_WORDS = {"latitude", "longitude", "coordinates", "year", "iri"}
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")


def _source_id(cell: str) -> str:
    if _ROUNDED_NUMBER.fullmatch(cell):
        raise CellError(
            f"a spreadsheet has rounded the source_id to “{cell}”. Open the first file again, with "
            "that column as text."
        )
    return tidy(cell)


READERS: dict[str, Callable[[str], Any]] = {
    "source_id": _source_id,
    "name": tidy,
    "latitude": cells.latitude,
    "longitude": cells.longitude,
    "city": tidy,
    "country": lru_cache(1024)(cells.country),
    "year": lru_cache(4096)(cells.year),
    "style": tidy,
    "kind": tidy,
    "description": lambda text: text.replace("\r\n", "\n"),
    "iri": cells.iri,
    "is_published": cells.yes_or_no,
    "sensitivity": partial(cells.choice, Sensitivity),
    "music_policy": partial(cells.choice, MusicPolicy),
}


@dataclass(frozen=True)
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
    problems, vocabulary = Problems(sheet.name, sheet.unit), Vocabulary()
    rows, nameless = [], []
    restore_keys(sheet, Place)
    for row in progress.over("Reading places", sheet.rows):
        if sheet.is_map and "name" not in row.cells:
            nameless.append(row.number)
            continue
        with problems.at(row.number):
            rows.append(_read(row, sheet, vocabulary))
    problems.raise_any()
    if nameless:
        progress.count("skipped", len(nameless))
        progress.note(
            f"{sheet.name}: skipped for want of a name: {sheet.unit} {some_of(nameless)}."
        )
    return rows


def _read(row: Row, sheet: Sheet, vocabulary: Vocabulary) -> PlaceRow:
    given = row.cells
    for column in given.keys() & NEVER_WORDS:
        if given[column].lower() in UNKNOWN:
            del given[column]
    if "country_code" in given:
        given["country"] = given["country_code"]
    if "coordinates" in given and not given.keys() & {"latitude", "longitude"}:
        given["latitude"], given["longitude"] = cells.position(given["coordinates"])
    # In our own exports, what looks like HTML is what a curator typed.
    if "description" in given and "uuid" not in given:
        given["description"] = cells.plain_text(given["description"])
        if not given["description"]:
            del given["description"]
    values = read_values(row, Place, READERS)
    if "name" not in values:
        raise CellError("the place has no name.")
    if ("latitude" in values) != ("longitude" in values):
        raise CellError("give both latitude and longitude, or neither.")
    try:
        uuid = UUID(row.cells["uuid"]) if "uuid" in row.cells else None
    except ValueError:
        raise CellError(f"“{row.cells['uuid']}” is not a UUID.") from None
    tag_ids = vocabulary(row.cells.get("tags", ""))
    return PlaceRow(row, values, uuid, tag_ids, origin_of(row, sheet, Place))
