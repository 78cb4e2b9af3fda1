"""Importing a sheet of places."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from apps.catalog import cells
from apps.catalog.models import Place
from apps.catalog.names import tidy
from apps.catalog.sheets import CellError, Problems, Row, parse_sheet
from apps.catalog.signals import announce_places
from apps.curation.sheets.changes import (
    Change,
    all_or_nothing,
    note_ignored,
    read_values,
    report,
    save_all,
)
from apps.curation.sheets.place_identity import PlaceIndex, signature
from apps.jobs.progress import Progress
from apps.tagging.models import Decision, Tag
from apps.tagging.signals import announce_all_labels
from apps.tagging.words import Vocabulary

COLUMNS = {
    "id": [],
    "uuid": [],
    "source_id": ["osm id", "id no"],
    "name": ["name en", "place name", "place", "title"],
    "latitude": ["lat"],
    "longitude": ["lon", "lng", "long"],
    "city": ["town"],
    "country_code": ["iso", "iso code"],
    "country": [],
    "year": ["year built", "built"],
    "style": ["architectural style"],
    "kind": ["type", "category"],
    "description": ["description en", "short description en"],
    "iri": ["graph iri", "uri", "wikidata", "qid"],
    "is_published": ["published"],
    "tags": [],
    "profile": [],  # Exports show the best evidence here, for reading only.
}
READERS: dict[str, Callable[[str], Any]] = {
    "source_id": tidy,
    "name": tidy,
    "latitude": cells.latitude,
    "longitude": cells.longitude,
    "city": tidy,
    "country": cells.country,
    "year": cells.year,
    "style": tidy,
    "kind": tidy,
    "description": lambda text: text.replace("\r\n", "\n"),
    "iri": cells.iri,
    "is_published": cells.yes_or_no,
}


@dataclass(frozen=True)
class PlaceRow:
    row: Row
    values: dict[str, Any]
    uuid: UUID | None
    tag_ids: frozenset[int]


def import_places(
    name: str,
    data: bytes,
    progress: Progress,
    *,
    draft: bool = False,
    overwrite: bool = False,
    dry_run: bool = False,
) -> list[Change[Place]]:
    """Add or update every place in the sheet, or none. An empty cell never blanks a field."""
    sheet = parse_sheet(name, data, COLUMNS, required=[["name"]])
    note_ignored(sheet, progress)
    problems, vocabulary = Problems(name), Vocabulary()
    rows = []
    for row in progress.over("Reading places", sheet.rows):
        with problems.at(row.number):
            rows.append(_read(row, vocabulary))
    problems.raise_any()

    progress.begin("Saving places")
    with all_or_nothing(dry_run=dry_run):
        matches = _match(rows, problems, draft=draft, overwrite=overwrite)
        decisions = _decide_tags(matches)
        changes = [change for _, change in matches]
        if changed := [change.item for change in changes if change.outcome != "unchanged"]:
            save_all(Place, changed)
            announce_places()
        if decisions:
            save_all(Decision, decisions)
            announce_all_labels(tracks=False)
    report(changes, progress)
    return changes


def _read(row: Row, vocabulary: Vocabulary) -> PlaceRow:
    if "country_code" in row.cells:
        row.cells["country"] = row.cells["country_code"]
    values = read_values(row, Place, READERS)
    if "name" not in values:
        raise CellError("the place has no name.")
    if ("latitude" in values) != ("longitude" in values):
        raise CellError("give both latitude and longitude, or neither.")
    try:
        uuid = UUID(row.cells["uuid"]) if "uuid" in row.cells else None
    except ValueError:
        raise CellError(f"“{row.cells['uuid']}” is not a UUID.") from None
    return PlaceRow(row, values, uuid, vocabulary(row.cells.get("tags", "")))


def _match(
    rows: list[PlaceRow], problems: Problems, *, draft: bool, overwrite: bool
) -> list[tuple[PlaceRow, Change[Place]]]:
    """Merge each row into its place, in memory. A row that repeats an earlier one is dropped."""
    index = PlaceIndex(Place.objects.all())
    matches: dict[UUID, tuple[PlaceRow, Change[Place]]] = {}
    for entry in rows:
        with problems.at(entry.row.number):
            described = Place(**{"is_published": not draft, **entry.values})
            described.uuid = entry.uuid or described.uuid
            described.imported_as = signature(described)
            place = index.find(described, entry.row.cells.get("id", ""), has_uuid=bool(entry.uuid))
            if place is None:
                index.add(place := described)
            if place.uuid in matches:
                earlier = matches[place.uuid][0]
                if (earlier.values, earlier.tag_ids) == (entry.values, entry.tag_ids):
                    continue
                raise CellError(
                    f"“{described}” is the same place as in row {earlier.row.number}, with other "
                    "values. Remove one row, or give each its own position or source_id."
                )
            change = Change(entry.row.number, place, overwrite)
            change.merge(entry.values)
            matches[place.uuid] = entry, change
    problems.raise_any()
    return list(matches.values())


def _decide_tags(matches: list[tuple[PlaceRow, Change[Place]]]) -> list[Decision]:
    """A filled tags cell is the curator's whole profile: yes to its words, and no to the rest."""
    vocabulary = set(Tag.objects.active().values_list("pk", flat=True))
    curators = Decision.objects.filter(source=Decision.Source.CURATOR).exclude(place=None)
    stored = {decision.place_id: decision for decision in curators}
    changed = []
    for entry, change in matches:
        if not entry.tag_ids:
            continue
        decision = stored.get(change.item.pk) or Decision(place=change.item)
        if vocabulary.intersection(decision.accepted) == vocabulary & entry.tag_ids and (
            "tags" in change.item.edited or vocabulary <= {*decision.accepted, *decision.rejected}
        ):
            continue
        if change.allows("tags"):
            decision.accepted = sorted(entry.tag_ids)
            decision.rejected = sorted(vocabulary - entry.tag_ids)
            changed.append(decision)
    return changed
