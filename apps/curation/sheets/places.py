"""Importing places, from a sheet or a map file."""

from collections import defaultdict
from uuid import UUID

from apps.catalog.models import Place
from apps.catalog.saving import save_all
from apps.catalog.sheets import CellError, Layout, Problems, Sheet, parse_sheet
from apps.catalog.signals import announce_places
from apps.curation.history.imports import importing
from apps.curation.sheets.changes import Change, note_gone, note_ignored, report, some_of, watch
from apps.curation.sheets.origins import compare_origins
from apps.curation.sheets.place_identity import PlaceIndex, signature
from apps.curation.sheets.place_rows import COLUMNS, REQUIRED, PlaceRow, read_rows
from apps.jobs.progress import Progress
from apps.tagging.models import Decision, Tag
from apps.tagging.signals import announce_all_labels


def import_places(
    name: str,
    data: bytes,
    progress: Progress,
    *,
    draft: bool = False,
    overwrite: bool = False,
    layout: Layout | None = None,
    dry_run: bool = False,
    author_id: int | None = None,
) -> list[Change[Place]]:
    """Add or update every place in the sheet, or none."""
    sheet = parse_sheet(name, data, COLUMNS, REQUIRED, layout=layout)
    note_ignored(sheet, progress)
    rows = read_rows(sheet, progress)

    progress.begin("Saving places")
    with importing(name, progress, author_id, dry_run=dry_run) as record:
        compare_origins((entry.origin for entry in rows), Place, author_id)
        if not overwrite:
            note_gone([entry.values["name"] for entry in rows if entry.origin.is_gone], progress)
            rows = [entry for entry in rows if not entry.origin.is_gone]
        matches = _match(sheet, rows, progress, draft=draft, overwrite=overwrite)
        decisions = _decide_tags(matches)
        changes = [change for _, change in matches]
        changed = [change.item for change in changes if change.outcome != "unchanged"]
        if changed and not dry_run:
            watch(record, changes)
            save_all(Place, changed)
            announce_places()
        if decisions and not dry_run:
            for place, decision in decisions:
                decision.place_id = place.pk  # A new place has only just got its id.
            save_all(Decision, (decision for _, decision in decisions))
            Decision.objects.filter(track=None, accepted=[], rejected=[]).delete()
            announce_all_labels(tracks=False)
    report(changes, progress)
    return changes


def _match(
    sheet: Sheet, rows: list[PlaceRow], progress: Progress, *, draft: bool, overwrite: bool
) -> list[tuple[PlaceRow, Change[Place]]]:
    """Merge each row into its place, in memory. A row that repeats an earlier one is dropped."""
    problems = Problems(sheet.name, sheet.unit)
    index = PlaceIndex(Place.objects.all(), for_map=sheet.is_map)
    spots: dict[str, list[PlaceRow]] = defaultdict(list)
    matches: dict[UUID, tuple[PlaceRow, Change[Place]]] = {}
    for entry in rows:
        with problems.at(entry.row.number):
            described = Place(**{"is_published": not draft, **entry.values})
            described.uuid = entry.uuid or described.uuid
            described.imported_as = signature(described)
            if sheet.is_map:
                described.imported_as += _twin_mark(entry, spots[described.imported_as])
            place = index.find(described, entry.row.cells.get("id", ""), has_uuid=bool(entry.uuid))
            if place is None:
                index.add(place := described)
            if place.uuid in matches:
                earlier = matches[place.uuid][0]
                if earlier.says_the_same(entry):
                    continue
                raise CellError(
                    f"“{described}” is the same place as in {sheet.unit} {earlier.row.number}, "
                    "with other values. Remove one, or give each its own position or source_id."
                )
            change = Change(entry.row.number, place, overwrite, entry.origin)
            if place is not described:
                change.merge(entry.values)
            matches[place.uuid] = entry, change
    problems.raise_any()
    if twins := [spot[0].values["name"] for spot in spots.values() if len(spot) > 1]:
        progress.note(
            f"{sheet.name}: different {sheet.unit}s share a name and a position, and are kept "
            f"apart: {some_of(twins)}."
        )
    return list(matches.values())


def _twin_mark(entry: PlaceRow, spot: list[PlaceRow]) -> str:
    """Number the different features of one name and position, so that none of them is lost.

    In a sheet that is a slip to mend, but a map file is seldom the curator's own to edit.
    """
    number = next((n for n, twin in enumerate(spot) if twin.says_the_same(entry)), len(spot))
    if number == len(spot):
        spot.append(entry)
    return f"|{number + 1}" if number else ""


def _decide_tags(matches: list[tuple[PlaceRow, Change[Place]]]) -> list[tuple[Place, Decision]]:
    """A filled tags cell is the curator's whole profile: yes to its words, and no to the rest."""
    vocabulary = set(Tag.objects.active().values_list("pk", flat=True))
    curators = Decision.objects.filter(source=Decision.Source.CURATOR).exclude(place=None)
    stored = {decision.place_id: decision for decision in curators}
    changed = []
    for entry, change in matches:
        decision = stored.get(change.item.pk)
        if not entry.tag_ids:
            # An export leaves the cell empty unless the whole profile is the curator's.
            was_filled = entry.origin.seen is None or "tags" in entry.origin.seen
            if decision and decision.accepted and was_filled and change.empties("tags"):
                decision.accepted, decision.rejected = [], []
                changed.append((change.item, decision))
            continue
        decision = decision or Decision()
        if vocabulary.intersection(decision.accepted) == vocabulary & entry.tag_ids and (
            "tags" in change.item.edited or vocabulary <= {*decision.accepted, *decision.rejected}
        ):
            continue
        if change.allows("tags"):
            decision.accepted = sorted(entry.tag_ids)
            decision.rejected = sorted(vocabulary - entry.tag_ids)
            changed.append((change.item, decision))
    return changed
