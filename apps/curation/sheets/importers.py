"""The importer behind each list's Import button."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from apps.catalog.sheets import Columns, Required
from apps.curation.sheets import judgements, musicians, place_rows, places, track_rows, tracks
from apps.curation.sheets.changes import Change


@dataclass(frozen=True)
class Importer:
    run: Callable[..., Sequence[Change[Any]] | None]
    columns: Columns
    required: Required
    app_label: str = "catalog"


IMPORTERS = {
    "place": Importer(places.import_places, place_rows.COLUMNS, place_rows.REQUIRED),
    "track": Importer(tracks.update_tracks, track_rows.COLUMNS, track_rows.REQUIRED),
    "musician": Importer(musicians.import_musicians, musicians.COLUMNS, musicians.REQUIRED),
    "judgement": Importer(
        judgements.import_judgements, judgements.COLUMNS, judgements.REQUIRED, "tagging"
    ),
}
