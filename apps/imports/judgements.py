"""Importing a sheet of judgements: a row for each word that a tagger chose for an item."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from apps.catalog import lookup
from apps.core.exceptions import ExpectedError
from apps.core.names import tidy
from apps.core.sheets import CellError, Layout, Problems, Sheet, parse_sheet
from apps.curation.history.staged_imports import StagedImport, import_whole
from apps.imports.changes import check_length, note_ignored
from apps.jobs.progress import Progress
from apps.tagging.models import Judgement
from apps.tagging.words import Vocabulary

COLUMNS = {
    "track": ["file", "file name", "track id"],
    "place": ["place name", "place id"],
    "tagger": ["user", "participant", "player", "tagger id"],
    "tag": ["tags", "word"],
}
REQUIRED = [["track", "place"], ["tagger"], ["tag"]]
MAX_ROWS = 500_000  # A row is one word, and costs far less memory than a place.

Key = tuple[int | None, int | None, str]  # Place, track and tagger.


def import_judgements(
    name: str,
    data: bytes,
    progress: Progress,
    *,
    offered: str = "",
    layout: Layout | None = None,
    dry_run: bool = False,
    author_id: int | None = None,
) -> None:
    """Add every judgement in the sheet, or none.

    A tagger's new answer for an item replaces their old one on the words offered this time.
    """
    sheet = parse_sheet(name, data, COLUMNS, REQUIRED, layout=layout, max_rows=MAX_ROWS)
    note_ignored(sheet, progress)

    def stage(record: StagedImport) -> None:
        vocabulary = Vocabulary()
        try:
            offered_ids = vocabulary(offered)
        except CellError as error:
            raise ExpectedError(f"Of the words offered, {error}") from error

        answers = _read(sheet, vocabulary, offered_ids, progress)
        offered_ids = offered_ids or frozenset().union(*answers.values())
        if answers and not offered_ids:
            raise ExpectedError(f"{name}: no row has a tag, so say which words were offered.")

        progress.begin("Saving judgements")
        imported = Judgement.objects.filter(source=Judgement.Source.IMPORT)
        stored = {(j.place_id, j.track_id, j.tagger): j for j in imported}
        changed = []
        for (place_id, track_id, tagger), chosen_ids in answers.items():
            judgement = stored.get((place_id, track_id, tagger)) or Judgement(
                place_id=place_id,
                track_id=track_id,
                tagger=tagger,
                source=Judgement.Source.IMPORT,
                offered=[],
                chosen=[],
            )
            before = judgement.offered, judgement.chosen
            judgement.offered = sorted(offered_ids.union(judgement.offered))
            judgement.chosen = sorted({*judgement.chosen} - offered_ids | chosen_ids)
            if before == (judgement.offered, judgement.chosen):
                progress.count("unchanged")
            else:
                progress.count("updated" if judgement.pk else "added")
                changed.append(judgement)
        if not dry_run:
            record.update(
                [judgement for judgement in changed if judgement.pk], ["offered", "chosen"]
            )
            record.add([judgement for judgement in changed if not judgement.pk])

    import_whole(name, progress, author_id, stage, dry_run=dry_run)


def _read(
    sheet: Sheet, vocabulary: Vocabulary, offered_ids: frozenset[int], progress: Progress
) -> dict[Key, set[int]]:
    find: dict[str, Callable[[str], int]] = {
        kind: cache(make())
        for kind, make in [("place", lookup.places), ("track", lookup.tracks)]
        if kind in sheet.columns
    }
    problems = Problems(sheet.name)
    answers: dict[Key, set[int]] = defaultdict(set)
    for row in progress.over("Reading judgements", sheet.rows):
        with problems.at(row.number):
            item = {kind: find[kind](row.cells[kind]) for kind in find if kind in row.cells}
            if len(item) != 1:
                raise CellError("it must name either a track or a place.")
            tagger = tidy(unicodedata.normalize("NFKC", row.cells.get("tagger", ""))).casefold()
            if not tagger:
                raise CellError("it names no tagger.")
            check_length(Judgement, "tagger", tagger)
            chosen_ids = vocabulary(row.cells.get("tag", ""))
            if offered_ids and not chosen_ids <= offered_ids:
                raise CellError(f"“{row.cells['tag']}” is not among the words offered.")
            answers[item.get("place"), item.get("track"), tagger] |= chosen_ids
    problems.raise_any()
    return answers
