"""The knowledge app's jobs."""

from apps.core.exceptions import ExpectedError
from apps.core.storage import media
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.knowledge import sources

SOURCES = ("See the graph’s sources", "admin:knowledge_source_changelist")


@job("import_graph_files", "Import graph files", Queue.ANALYSIS)
def import_files(progress: Progress, paths: list[str], name: str | None = None) -> None:
    """Each file is imported whole or not at all, and a bad one does not stop the others."""
    failures = []
    for path in paths:
        try:
            sources.import_file(path, progress, name)
        except ExpectedError as error:
            failures.append(f"{error} Nothing of this file was imported.")
    if len(failures) < len(paths):
        progress.link(*SOURCES)
    if failures:
        raise ExpectedError("\n".join(failures))


@job("import_uploaded_graph", "Import an uploaded graph", Queue.ANALYSIS)
def import_upload(progress: Progress, stored: str, name: str, file_name: str) -> None:
    if not media.exists(stored):
        raise ExpectedError(f"{file_name} is no longer here. Upload it again.")
    try:
        with media.local_path(stored) as path:
            sources.import_file(path, progress, name, origin=file_name)
        progress.link(*SOURCES)
    finally:
        media.delete(stored)


@job("sweep_facts", "Clear out removed facts", Queue.ANALYSIS)
def sweep(progress: Progress) -> None:
    sources.sweep()
