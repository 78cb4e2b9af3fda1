"""A million tracks: a refresh's memory, and a new web process's first answers beside later ones.

    python -m benchmarks.million [PLACES TRACKS]

A tenth of the lumpy catalogue is made and linked. Its tracks and musicians are then copied nine
times in the database, with their credits, links and tags. It takes about 3 GB of disk.
"""

import sys
from statistics import median

import httpx
import psutil

from benchmarks import catalogue
from benchmarks.measuring import at_each_size, cost_of, cpu_ms_of
from tests.sites import Site, wait_for

TIMES = 10


def multiply():
    from django.db import connection, transaction

    from apps.catalog.models import Credit, Musician, Track
    from apps.knowledge.models import Link
    from apps.tagging.models import Decision, Judgement, Prediction

    def copy(model, of, **changed):
        """Copy the rows whose column `of` is an original's id. `changed` has SQL by column."""
        columns = [f.column for f in model._meta.concrete_fields if f.column != "id" or of == "id"]
        names = ", ".join(f'"{name}"' for name in columns)
        values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
        last = last_musician if model in (Musician, Link) else last_track
        table = model._meta.db_table
        cursor.execute(
            f"INSERT INTO {table} ({names}) SELECT {values} FROM {table} WHERE {of} <= {last}"
        )

    last_track, last_musician = Track.objects.latest("pk").pk, Musician.objects.latest("pk").pk
    for n in range(1, TIMES):
        track, musician = f"track_id + {n * last_track}", f"musician_id + {n * last_musician}"
        with transaction.atomic(), connection.cursor() as cursor:
            turned = f"substr(audio_hash, {n + 1}) || substr(audio_hash, 1, {n})"
            copy(Track, "id", id=f"id + {n * last_track}", audio_hash=turned)
            copy(Musician, "id", id=f"id + {n * last_musician}")
            copy(Link, "musician_id", musician_id=musician)
            copy(Credit, "track_id", track_id=track, musician_id=musician)
            for model in Prediction, Decision, Judgement:
                copy(model, "track_id", track_id=track)


def first_requests(site):
    from apps.api.models import ApiKey
    from apps.catalog.models import Place, Track

    place_ids = list(Place.objects.filter(is_published=True).values_list("pk", flat=True)[:42])
    words = [
        title.split()[-1]
        for title in Track.objects.order_by("pk").values_list("title", flat=True)[:21]
    ]
    lists = [f"/api/v1/places/{pk}/recommendations/" for pk in place_ids]
    with site.serving("--web-only") as server, httpx.Client(base_url=server.url) as client:
        web = psutil.Process(server.process.pid)
        client.headers["Authorization"] = f"Api-Key {ApiKey.objects.create_key(name='apps')[1]}"

        def cpu_ms(path):
            before = cpu_ms_of(web)
            client.get(path, timeout=600).raise_for_status()
            return cpu_ms_of(web) - before

        wait_for(lambda: web.cpu_percent(interval=3) < 1, timeout_s=600)
        print(f"  starting a web process: {cpu_ms_of(web) / 1000:.1f} CPU-s")
        for path in "/tracks/", "/api/v1/tags/":  # These neither search nor rank.
            cpu_ms(path)
        for title, paths in [
            ("computed list", [f"{path}?limit=20" for path in lists[::2]]),
            ("search", [f"/tracks/?search={word}" for word in words]),
            ("list by `combined`", [f"{path}?method=combined" for path in lists[1::2]]),
        ]:
            first, *later = map(cpu_ms, paths)
            usual = median(later)
            print(
                f"  first {title}: {first:.0f} ms, {first / usual:.1f} times the later {usual:.0f}"
            )
        memory = web.memory_info()
        print(f"  the web process’s own memory: {(memory.rss - memory.shared) / 2**20:.0f} MB")


def measure(folder):
    site = Site(folder, PLACEMUSIC_DATA_DIR=str(folder))
    print("  rank --all:", cost_of(site, "rank", "--all"), flush=True)
    publish = "from apps.search.index import PARTS; [part.publish() for part in PARTS.values()]"
    print("  storing the search index:", cost_of(site, "shell", "-c", publish), flush=True)
    stored_mb = sum(path.stat().st_size for path in folder.rglob("*.npy")) / 2**20
    print(f"  the arrays that all processes share: {stored_mb:.0f} MB", flush=True)
    first_requests(site)


def main(places, tracks):
    folder = catalogue.start_site()
    catalogue.fill(folder, places, tracks // TIMES, lumpy=True)

    from apps.jobs.progress import Progress
    from apps.knowledge.links import link_catalogue

    link_catalogue(Progress())
    multiply()
    measure(folder)


if __name__ == "__main__":
    at_each_size(main, "benchmarks.million", sys.argv[1:], [(10_000, 1_000_000)])
