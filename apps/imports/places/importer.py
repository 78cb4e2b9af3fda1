"""Importing places, from a sheet or a map file."""

from collections.abc import Mapping
from pathlib import Path

from apps.catalog.models import Place, PlaceAlias
from apps.core.sheets import Layout, parse_sheet
from apps.curation.history.snapshots import of_verdicts
from apps.curation.history.staged_imports import StagedImport, import_whole
from apps.imports.changes import Change, note_gone, note_ignored, report, stage_updates
from apps.imports.doubts import SKIP, PlaceChanges, notes_on
from apps.imports.origins import compare_origins
from apps.imports.places.headers import COLUMNS, REQUIRED
from apps.imports.places.matches import PlaceMatcher
from apps.imports.places.pictures import SheetPictures, open_pictures
from apps.imports.places.rows import PlaceRow, read_rows
from apps.imports.restrictions import superseded
from apps.jobs.progress import Progress
from apps.tagging.models import Decision, Tag
from apps.tagging.places.records import TEXT_FIELDS, stage_unchecking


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
    answers: Mapping[str, str] | None = None,
    pictures: Path | None = None,
    credit: str = "",
) -> PlaceChanges:
    """Add or update every place in the sheet, or none. `answers` settle rows in doubt.

    `pictures` is a zip, and `credit` is for those of its pictures whose rows give none.
    """
    sheet = parse_sheet(name, data, COLUMNS, REQUIRED, layout=layout)
    note_ignored(sheet, progress)

    def stage(record: StagedImport) -> PlaceChanges:
        rows = read_rows(sheet, progress)
        progress.begin("Saving places")
        compare_origins((entry.origin for entry in rows), Place, author_id)
        if not overwrite:
            merged = set(
                PlaceAlias.objects.exclude(former_id=None).values_list("values__uuid", flat=True)
            )
            for entry in rows:
                entry.origin.is_gone &= entry.origin.key not in merged
            note_gone([entry.values["name"] for entry in rows if entry.origin.is_gone], progress)
            rows = [entry for entry in rows if not entry.origin.is_gone]
        newer = superseded(record, Place, ((e.values["name"], e.values, e.origin) for e in rows))
        matcher = PlaceMatcher(
            sheet, progress, record.batch, draft, overwrite, answers or {}, newer
        )
        matcher.run(rows)
        matches = matcher.changes
        decisions = _decide_tags(matches)
        changes = PlaceChanges((change for _, change in matches), matcher.doubts)
        if not dry_run:
            _stage(record, changes, decisions, matcher.aliases)
        return changes

    with open_pictures(pictures, name, data) as archive:
        changes = import_whole(name, progress, author_id, stage, dry_run=dry_run)
        report(changes, progress)
        if archive or "picture" in sheet.columns:
            cells = {row.number: row.cells for row in sheet.rows}
            rows = [(change.item, cells[change.row_number]) for change in changes]
            SheetPictures(name, archive, credit, progress, dry_run).take(rows)
    progress.count("left out", sum(doubt.default == SKIP for doubt in changes.doubts))
    for note in notes_on(changes.doubts, name, sheet.unit):
        progress.note(note)
    return changes


def _stage(
    record: StagedImport,
    changes: PlaceChanges,
    decisions: list[tuple[Place, Decision]],
    aliases: list[PlaceAlias],
) -> None:
    about = (Place, "place_id")
    decided = {place.pk: decision for place, decision in decisions if place.pk}
    undecided = dict.fromkeys(of_verdicts(Tag.objects.values_list("pk", flat=True), ()))
    tags = {pk: undecided | of_verdicts(d.accepted, d.rejected) for pk, d in decided.items()}
    record.add([change.item for change in changes if change.is_new])
    stage_updates(record, changes, tags)
    redescribed = {c.item for c in changes if not c.is_new and TEXT_FIELDS & c.before.keys()}
    stage_unchecking(record.staging, redescribed)
    record.add(aliases)
    for place, decision in decisions:
        decision.place_id = place.pk  # A new place has only just got its id.
    stored = [decision for decision in decided.values() if decision.pk]
    record.staging.insert([*{d.place_id: d for _, d in decisions if not d.pk}.values()], about)
    record.staging.update(
        [d for d in stored if d.accepted], ["place", "accepted", "rejected"], about
    )
    record.staging.delete([d for d in stored if not d.accepted], about)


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
