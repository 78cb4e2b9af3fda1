"""The files that a database names, and the stored ones that no row names or is about to."""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.apps import apps
from django.db.models import FileField, Min, Model, QuerySet
from django.utils import timezone

from apps.backups import schema
from apps.core.storage import GRAPH_UPLOADS, UPLOADS, media
from apps.core.storage.base import StoredFile
from apps.core.storage.integrity import sha256_of
from apps.core.transactions import CATALOGUE, locked
from apps.jobs.kinds import Stores, names_of_kinds_storing
from apps.jobs.models import Job, Status


def named_files(models: Iterable[type[Model]]) -> dict[str, str]:
    """Return the content of every file field, each with one of its rows, such as "track 7"."""
    names: dict[str, str] = {}
    for model in models:
        for field in model._meta.local_concrete_fields:
            if isinstance(field, FileField):
                rows = model._base_manager.order_by().values_list(field.name, "pk")
                kind = str(model._meta.verbose_name)
                names.update((name, f"{kind} {pk}") for name, pk in rows.iterator() if name)
    return names


def files_of_site() -> set[str]:
    """Of a newer release's database we know none, and so leave them for `check_data`."""
    applied = schema.applied_migrations()
    if schema.unknown_among(applied):
        return set()
    return set(named_files(schema.tables_after(applied).values()))


def sha256_of_stored(name: str) -> str | None:
    try:
        return sha256_of(media.chunks(name))
    except FileNotFoundError:
        return None
    except OSError:  # A file that its disk cannot read back is as good as empty.
        return sha256_of([])


def is_upload(name: str) -> bool:
    return name.partition("/")[0] in {UPLOADS, GRAPH_UPLOADS}


SETTLE_S = 2  # A request's file and its row come, or go, within this of one another.
CLOCK_ERROR = timedelta(seconds=2)  # Between machines. A bucket also rounds to seconds.


def unnamed(files: Iterable[StoredFile]) -> list[StoredFile]:
    named = named_files(apps.get_models())
    return [file for file in files if file.name not in named and not is_upload(file.name)]


def confirmed(suspects: list[StoredFile], *, but_for: str = "") -> list[StoredFile]:
    """Return those that are orphans on a second look. Jobs of the kind `but_for` store nothing."""
    if not suspects:
        return []
    time.sleep(SETTLE_S)
    with locked(CATALOGUE):  # It begins once the edit in progress has ended.
        # Jobs are read before rows: by the time that one has finished, its rows are there.
        busy_since = _begun_jobs().exclude(kind=but_for).aggregate(at=Min("started_at"))["at"]
    settled = (busy_since or timezone.now() + 2 * CLOCK_ERROR) - CLOCK_ERROR
    unchanged = set(suspects).intersection(media.walk())
    return sorted(unnamed(file for file in unchanged if file.written_at < settled))


def delete(orphans: Iterable[StoredFile]) -> list[StoredFile]:
    """Delete confirmed orphans and return them, leaving any that an import may be taking up."""
    deleted, began = [], timezone.now() - CLOCK_ERROR
    importing = _begun_jobs() | Job.objects.filter(finished_at__gte=began)
    importing = importing.filter(kind__in=names_of_kinds_storing(Stores.AUDIO))
    for file in orphans:
        if not (file.name.startswith("audio/") and importing.exists()):
            media.delete(file.name)
            deleted.append(file)
    return deleted


def written_between(files: Iterable[StoredFile], since: str, until: str) -> list[StoredFile]:
    first, last = datetime.fromisoformat(since), datetime.fromisoformat(until)
    return [file for file in files if first - CLOCK_ERROR <= file.written_at <= last + CLOCK_ERROR]


def _begun_jobs() -> QuerySet[Job]:
    """Those that are running, and those that were interrupted and will run again."""
    return Job.objects.filter(status__in=[Status.RUNNING, Status.QUEUED]).exclude(started_at=None)
