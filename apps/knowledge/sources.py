"""Replacing and removing sources.

A source is written in short transactions while nothing reads it, and then takes the place of its
predecessor in one more. So a failure changes nothing, and a curator's edit never waits for long.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path

from django.db import connection, transaction
from django.db.models import F, Q
from django.utils import timezone
from pyoxigraph import Quad, Triple

from apps.core.batches import batches
from apps.core.exceptions import ExpectedError
from apps.core.staging import sqlite_setting
from apps.core.transactions import locked
from apps.jobs.progress import Progress
from apps.knowledge.models import Fact, Source, State
from apps.knowledge.rdf import facts
from apps.knowledge.rdf.files import RdfFile
from apps.knowledge.rdf.vocabulary import Relation
from apps.knowledge.signals import graph_changed

BATCH_SIZE = 80_000
ROWS_PER_INSERT = 200
ABANDONED_AFTER = timedelta(hours=1)
MAX_LINES_REPORTED = 20
NAMING = [Relation.LABEL, Relation.NAME, Relation.SURNAME, Relation.SAME_AS]
BULK_PRAGMAS: dict[str, int | str] = {
    "cache_size": -64_000,  # In KiB: room for the indexes.
    "mmap_size": 0,  # Each page that it touches would stay in its memory.
    "wal_autocheckpoint": 25_000,  # In pages.
    "temp_store": "MEMORY",  # Each statement of many rows keeps a journal of its own.
    "synchronous": "NORMAL",  # The commit that makes the source live syncs all before it.
}


def replace_source(
    name: str,
    triples: Iterable[Triple | Quad],
    progress: Progress,
    *,
    origin: str = "",
    digest: str = "",
) -> Source:
    """Make these triples the source of this name. If reading them raises, nothing changes.

    Nor does it if they hold no usable fact to put in place of those that the source has.
    Call it outside any transaction, which would hold the database for the whole import.
    """
    source = Source.objects.create(name=name, origin=origin, digest=digest)
    try:
        with _bulk_writing():
            _write(source, triples, progress)
        _refuse_if_useless(source)
        with locked("graph sources"):
            Source.objects.live().filter(name=name).update(state=State.RETIRED)
            Source.objects.filter(pk=source.pk).update(state=State.LIVE)
            graph_changed.send(Source)
    finally:
        Source.objects.filter(pk=source.pk, state=State.LOADING).update(state=State.RETIRED)
        sweep()
    source.refresh_from_db()
    progress.count("triples read", source.triple_count)
    progress.count("facts kept", source.fact_count)
    if not source.fact_count:
        progress.note(f"{name} says nothing of places or musicians in a vocabulary that we read.")
    return source


def _refuse_if_useless(source: Source) -> None:
    """Almost any RDF has labels, so these alone replace only a source that is no more than that."""
    if source.facts.exclude(relation__in=NAMING).exists():
        return
    earlier = Fact.objects.filter(source__in=Source.objects.live().filter(name=source.name))
    has_names = source.facts.exists()
    if (earlier.exclude(relation__in=NAMING) if has_names else earlier).exists():
        raise ExpectedError(
            f"{source.origin or 'The new RDF'} holds no usable fact: it says nothing of places or "
            f"musicians{' but their names' * has_names} in DBpedia's or Wikidata's vocabulary. "
            f"The source “{source.name}” keeps its facts."
        )


def remove_source(name: str) -> None:
    """Remove the source of this name, if there is one."""
    if retire_source(name):
        sweep()


@transaction.atomic
def retire_source(name: str) -> bool:
    """Take a source out of use at once, and leave its facts for `sweep`."""
    if retired := Source.objects.live().filter(name=name).update(state=State.RETIRED):
        graph_changed.send(Source)
    return bool(retired)


def sweep() -> None:
    """Delete what was replaced, removed, or left behind by an import whose process died."""
    abandoned = Q(state=State.LOADING, written_at__lt=timezone.now() - ABANDONED_AFTER)
    for source in Source.objects.filter(Q(state=State.RETIRED) | abandoned):
        batch = Fact.objects.filter(pk__in=source.facts.values("pk")[:BATCH_SIZE])
        while batch.delete()[0] == BATCH_SIZE:
            pass
        source.delete()


def import_file(
    path: Path | str, progress: Progress, name: str | None = None, *, origin: str | None = None
) -> None:
    """Import an RDF file as the source `name`, or else as one named after the file.

    `origin` stands in for the path of a temporary copy, in messages and in the admin.
    """
    path = Path(path)
    digest = _digest(path)
    shown, origin = origin or str(path), origin or _printable(str(path.resolve()))
    name = name or _name_for(Path(origin), digest, progress)
    if Source.objects.live().filter(name=name, digest=digest).exists():
        progress.count("unchanged")
        return

    reported: list[str] = []
    broken = 0

    def on_broken(message: str) -> None:
        nonlocal broken
        broken += 1
        if broken <= MAX_LINES_REPORTED:
            reported.append(message)

    replace_source(name, RdfFile(path, on_broken, shown), progress, origin=origin, digest=digest)
    for message in reported:
        progress.error(message)
    if unreported := broken - len(reported):
        progress.error(f"{shown}: {unreported:,} more broken lines were passed over.")
    progress.count("broken lines", broken)
    progress.count("imported")


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return f"{facts.VERSION}:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    except OSError as error:
        raise ExpectedError(f"{path}: {error.strerror}.") from error


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()


def _name_for(path: Path, digest: str, progress: Progress) -> str:
    """A file replaces only what was read from the same path, never a namesake from elsewhere."""
    if earlier := Source.objects.live().filter(origin=str(path)).first():
        return earlier.name
    digests = dict(Source.objects.live().values_list("name", "digest"))
    names = [str(Path(*path.parts[-depth:])) for depth in range(1, len(path.parts) + 1)]
    name = next((name for name in names if digests.get(name, digest) == digest), str(path))
    if name not in digests and name != path.name:
        progress.note(
            f"Another file is already the source “{path.name}”, so this one becomes “{name}”. "
            f"To replace the other instead, import this one with --name {path.name}."
        )
    return name


@contextmanager
def _bulk_writing() -> Iterator[None]:
    """Let SQLite work in memory, and go to the disk less often."""
    with ExitStack() as settings:
        if not connection.in_atomic_block:  # SQLite refuses some of them inside a transaction.
            for pragma, value in BULK_PRAGMAS.items():
                settings.enter_context(sqlite_setting(pragma, value))
        yield


def _write(source: Source, triples: Iterable[Triple | Quad], progress: Progress) -> None:
    progress.begin(f"Reading {source.name}")
    extractor, remaining = facts.Extractor(), iter(triples)
    while True:
        before = extractor.triples
        extractor.read(islice(remaining, BATCH_SIZE))
        if extractor.triples == before:
            break
        rows = extractor.take()
        with transaction.atomic():
            _insert(source, rows)
            Source.objects.filter(pk=source.pk).update(
                triple_count=extractor.triples,
                fact_count=F("fact_count") + len(rows),
                written_at=timezone.now(),
            )
        progress.advance(extractor.triples - before)
    if not extractor.triples:
        raise ExpectedError(f"{source.origin or source.name}, line 1: it holds no RDF triples.")


def _insert(source: Source, rows: list[facts.Row]) -> None:
    """`bulk_create`, without the model instances that would cost more than the writing does."""
    start = (
        f"INSERT INTO {Fact._meta.db_table} (source_id, subject, relation, object, value) VALUES"
    )
    row = f"({source.pk}, %s, %s, NULLIF(%s, ''), %s)"
    whole = len(rows) - len(rows) % ROWS_PER_INSERT
    with connection.cursor() as cursor:
        cursor.executemany(
            f"{start} {', '.join([row] * ROWS_PER_INSERT)}",
            [[*chain.from_iterable(group)] for group in batches(rows[:whole], ROWS_PER_INSERT)],
        )
        cursor.executemany(f"{start} {row}", rows[whole:])
