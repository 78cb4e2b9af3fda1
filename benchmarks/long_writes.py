"""The longest time for which each large write keeps other writers out of SQLite.

    python -m benchmarks.long_writes [ROWS]

CPU time is given beside the clock's, since a busy machine stretches only the latter.
"""

import sys
import time
from contextlib import contextmanager
from unittest.mock import patch
from uuid import uuid4

import numpy as np

from benchmarks import catalogue


@contextmanager
def timed(title):
    from django.db import connection

    began, holds, commit = [], [(0, 0)], connection.commit

    def now():
        return np.array([time.process_time(), time.perf_counter()])

    def note(execute, sql, *arguments):
        if connection.connection.in_transaction or sql.startswith('INSERT INTO "staged'):
            return execute(sql, *arguments)
        began[:] = [now()]
        result = execute(sql, *arguments)
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            holds.append(tuple(now() - began[0]))
        return result

    def note_commit():
        commit()
        holds.append(tuple(now() - began[0]))

    start = now()
    with connection.execute_wrapper(note), patch.object(connection, "commit", note_commit):
        yield
    (cpu_s, clock_s), whole_s = max(holds), (now() - start)[0]
    print(f"{title:32}{whole_s:8.1f}{cpu_s:8.2f}{clock_s:8.2f}", flush=True)


def main(rows):
    folder, random = catalogue.start_site(), np.random.default_rng(0)

    from django.contrib.auth.models import User

    from apps.catalog.models import Place, Track
    from apps.curation.models import Edit
    from apps.imports.judgements import import_judgements
    from apps.imports.places.importer import import_places
    from apps.imports.tracks.importer import update_tracks
    from apps.jobs.kinds import kind_named
    from apps.jobs.progress import Progress
    from apps.knowledge.sources import import_file
    from apps.tagging.models import Tag

    def run_job(name, **arguments):
        kind_named(name).function(Progress(), author_id=author.pk, **arguments)

    author = User.objects.create_superuser("curator")
    print(f"{f'{rows:,} rows':32}{'all CPU':>8}{'CPU':>8}{'clock':>8}")
    sheet = catalogue.place_sheet(rows, random)
    with timed("Adding places, with tags"):
        import_places("a.csv", sheet.encode(), Progress())
    with timed("Updating every place"):
        import_places("b.csv", sheet.replace(",Town ", ",City ").encode(), Progress())

    some = list(Place.objects.values_list("pk", flat=True)[:2000])
    bulk = {"place_ids": some, "since_id": Edit.objects.first().pk, "batch": str(uuid4())}
    with timed("Editing places in bulk"):
        run_job("edit_places", values={"is_published": False}, **bulk)
    with timed("Tagging places in bulk"):
        run_job("tag_places", added_ids=[Tag.objects.first().pk], removed_ids=[], **bulk)

    Track.objects.bulk_create(
        Track(title=f"Track {n}", file_name=f"{n}.mp3", audio_hash=f"{n:064}", duration_s=60)
        for n in range(rows)
    )
    sheet = "file,artist\n" + "\n".join(f"{n}.mp3,Band {n // 5}" for n in range(rows))
    with timed("Crediting every track"):
        update_tracks("c.csv", sheet.encode(), Progress())
    sheet = "track,tagger,tag\n" + "\n".join(f"{n}.mp3,ada,Calm" for n in range(rows))
    with timed("Adding judgements"):
        import_judgements("d.csv", sheet.encode(), Progress())

    (graph := folder / "graph.ttl").write_text("\n".join(catalogue.graph(rows // 2, random)))
    with timed("Importing a graph"):
        import_file(graph, Progress())

    sheet = catalogue.place_sheet(2000, random).replace("Place ", "Other ")
    import_places("e.csv", sheet.encode(), Progress())
    with timed("Undoing an import"):
        run_job("undo_import", edit_id=Edit.objects.first().pk)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
