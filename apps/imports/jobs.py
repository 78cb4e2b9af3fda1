"""Imports and exports as jobs, so that the admin shows their progress and keeps their reports."""

import io
from pathlib import Path
from typing import Any

from django.apps import apps

from apps.core.exceptions import ExpectedError
from apps.core.names import some_of
from apps.core.sheets import read_file
from apps.core.storage import media
from apps.imports import judgements, previews, ties, uploads
from apps.imports.importers import IMPORTERS
from apps.imports.places import importer as places
from apps.imports.tracks import importer as tracks
from apps.jobs.kinds import Stores, job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress


@job("import_places", "Import places", Queue.IMPORTS, stores=Stores.FILES)
def import_places(progress: Progress, path: str, pictures: str = "", **options: Any) -> None:
    options["pictures"] = Path(pictures) if pictures else None
    places.import_places(Path(path).name, read_file(Path(path)), progress, **options)


@job("import_tracks", "Import tracks", Queue.IMPORTS, stores=Stores.AUDIO)
def import_tracks(progress: Progress, path: str, **options: Any) -> None:
    tracks.import_tracks(Path(path), progress, **options)


@job("import_judgements", "Import judgements", Queue.IMPORTS)
def import_judgements(progress: Progress, path: str, **options: Any) -> None:
    judgements.import_judgements(Path(path).name, read_file(Path(path)), progress, **options)


@job("import_ties", "Import ties", Queue.IMPORTS)
def import_ties(progress: Progress, path: str, **options: Any) -> None:
    ties.import_ties(Path(path).name, read_file(Path(path)), progress, **options)


@job("preview_uploaded_sheet", "Preview an uploaded sheet", Queue.IMPORTS, is_preview=True)
def preview_uploaded_sheet(progress: Progress, **arguments: Any) -> None:
    previews.store(preview := previews.make(progress, **arguments), arguments)
    for problem in preview.problems:
        progress.error(problem)
    page = f"admin:{IMPORTERS[arguments['model']].app_label}_{arguments['model']}_import"
    progress.link("Open the preview", page, upload=arguments["upload"])


@job("import_uploaded_sheet", "Import an uploaded sheet", Queue.IMPORTS, stores=Stores.FILES)
def import_uploaded_sheet(progress: Progress, model: str, upload: str, **options: Any) -> None:
    with uploads.sheet(upload) as (path, beside):
        IMPORTERS[model].run(path.name, read_file(path), progress, **beside, **options)
    uploads.discard(upload)


@job("import_uploaded_audio", "Import uploaded audio", Queue.IMPORTS, stores=Stores.AUDIO)
def import_uploaded_audio(
    progress: Progress, upload: str, mended: dict[str, str] | None = None, **options: Any
) -> None:
    with uploads.files(upload) as paths, uploads.mended_files(mended or {}) as sheets:
        faults = tracks.import_upload(paths, progress, mended=sheets, **options)
    if faults:
        uploads.keep_unfinished(upload, uploads.Unfinished(faults, mended or {}, options))
        progress.link("Send a mended sheet", "admin:catalog_track_add", mend=upload)
        raise ExpectedError(
            f"The audio is imported, but {some_of([fault.name for fault in faults])} could not be "
            "used, so this upload has cleared nothing. Send a mended sheet within "
            f"{uploads.KEPT_FOR.days} days: the audio need not be uploaded again."
        )
    uploads.discard(upload)


@job("export_sheet", "Export a sheet", Queue.IMPORTS)
def export_sheet(
    progress: Progress, model: str, item_ids: list[int], suffix: str, upload: str, author_id: int
) -> None:
    """`author_id` says who may fetch the file."""
    from apps.imports.exports import EXPORTS, rows_of  # Here, to keep tablib out of start-up.

    uploads.discard_expired()
    exported = apps.get_model("catalog", model)
    rows = rows_of(exported, progress.over("Writing rows", item_ids))
    file = io.BytesIO(EXPORTS[exported]().write(suffix, rows))
    media.put(uploads.export_name(upload, suffix), file)
    page = f"admin:catalog_{model}_{'export' if suffix == 'csv' else suffix}"
    progress.link("Fetch the file, if you asked for it", page, export=upload)
