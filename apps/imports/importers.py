"""The importer behind each list's Import button."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from apps.core.formats.tables import MAX_ROWS
from apps.core.sheets import Columns, Required
from apps.imports import judgements, musicians, ties
from apps.imports.changes import Change
from apps.imports.places import headers
from apps.imports.places import importer as places
from apps.imports.tracks import importer as tracks
from apps.imports.tracks import rows as track_rows


@dataclass(frozen=True)
class Importer:
    run: Callable[..., Sequence[Change[Any]] | None]
    columns: Columns
    required: Required
    app_label: str = "catalog"
    max_rows: int = MAX_ROWS


IMPORTERS = {
    "place": Importer(places.import_places, headers.COLUMNS, headers.REQUIRED),
    "track": Importer(tracks.update_tracks, track_rows.COLUMNS, track_rows.REQUIRED),
    "musician": Importer(musicians.import_musicians, musicians.COLUMNS, musicians.REQUIRED),
    "judgement": Importer(
        judgements.import_judgements,
        judgements.COLUMNS,
        judgements.REQUIRED,
        "tagging",
        judgements.MAX_ROWS,
    ),
    "addedfact": Importer(ties.import_ties, ties.COLUMNS, ties.REQUIRED, "knowledge"),
}
