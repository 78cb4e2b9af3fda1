"""One and two one-core workers on PostgreSQL and Redis, and two of which one is killed midway.

    python -m benchmarks.workers [analysis [TRACKS] | refresh [PLACES TRACKS]]

It needs Linux, and two cores with nothing else to do, which the database shares with the workers.
A run's time is from asking for the job until it ends. Its results are deleted before each run.
"""

import hashlib
import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

import psutil

from benchmarks import catalogue
from tests.services import PostgreSQL, Redis
from tests.sites import MANAGE, Site, is_running, wait_for


class Analysis:
    queue, stage = "analysis", "Analysing tracks"

    def __init__(self, folder, tracks=480):
        import numpy as np
        import soundfile

        from apps.imports.tracks.importer import import_tracks
        from apps.jobs.progress import Progress

        print(f"Analysing {tracks:,} made-up tracks of 30 s", flush=True)
        (music := folder / "music").mkdir()
        seconds = np.arange(11_025) / 22_050
        for seed in range(tracks):
            pitches = 110 * 2 ** (np.random.default_rng(seed).integers(36, size=(60, 1)) / 12)
            notes = sum(np.sin(2 * np.pi * n * pitches * seconds) / n for n in (1, 2, 3))
            soundfile.write(
                music / f"{seed}.wav", (notes * np.exp(-5 * seconds) / 3).ravel(), 22_050
            )
        import_tracks(music, Progress())

    def ask(self):
        from apps.tagging.jobs import autotag
        from apps.tagging.models import Prediction, StoredAnalysis

        StoredAnalysis.objects.all().delete()
        Prediction.objects.all().delete()
        drop_other_jobs()
        return autotag.enqueue()

    def results(self):
        from apps.tagging.models import Prediction, StoredAnalysis

        analyses = StoredAnalysis.objects.order_by("audio_hash")
        for *found, vector in analyses.values_list("audio_hash", "sound", "genre", "vector"):
            yield *found, bytes(vector or b"")
        yield from Prediction.objects.order_by("track").values_list("track", "probabilities")


class Refresh:
    queue, stage = "ranking", "Ranking places"

    def __init__(self, folder, places=10_000, tracks=100_000):
        print(f"Refreshing {places:,} places with {tracks:,} tracks", flush=True)
        catalogue.fill(folder, places, tracks, lumpy=True)

    def ask(self):
        from apps.recommendations.jobs import rank
        from apps.recommendations.models import Ranking, StaleMark

        Ranking.objects.all().delete()
        StaleMark.objects.all().delete()
        StaleMark.objects.create()  # Everything has changed.
        drop_other_jobs()
        return rank.enqueue(refresh=True)

    def results(self):
        from apps.recommendations.models import Ranking

        return Ranking.objects.order_by("place").values_list("place", "entries", "fit").iterator()


class Run(NamedTuple):
    took_s: float
    cpu_s: list[float]  # Of each worker that was not killed, the busiest first.
    digest: str


def drop_other_jobs():
    from apps.jobs.models import Job

    Job.objects.filter(status="queued").delete()
    wait_for(lambda: not Job.objects.filter(status="running").exists(), timeout_s=600)
    Job.objects.filter(status="queued").delete()


def workers_of(supervisors, queue):
    children = (
        child for process in supervisors for child in psutil.Process(process.pid).children()
    )
    return [child for child in children if is_running(child.pid) and queue in child.cmdline()]


def cpu_s(process):
    with suppress(psutil.NoSuchProcess):
        return sum(process.cpu_times()[:2])


def run(work, supervisors, kill=None):
    """`kill` is "job", for the worker that has the job, or "other"."""
    from django.db.models import F

    from apps.jobs.models import Job

    wait_for(lambda: len(workers_of(supervisors, work.queue)) == len(supervisors))
    before = {worker: cpu_s(worker) for worker in workers_of(supervisors, work.queue)}
    row, start = Job.objects.filter(pk=work.ask().pk), time.perf_counter()
    if kill:
        midway = wait_for(
            row.filter(stage=work.stage, done__gte=F("total") / 2, done__gt=0).first, timeout_s=900
        )
        leads = {worker: midway.worker.endswith(f":{worker.pid}") for worker in before}
        next(worker for worker in before if leads[worker] == (kill == "job")).kill()
    job = wait_for(row.exclude(finished_at=None).first, timeout_s=900)
    took_s = time.perf_counter() - start
    assert job.status == "succeeded", job.failure
    used = [now - then for worker, then in before.items() if (now := cpu_s(worker))]
    rows = [repr(row).encode() for row in work.results()]
    assert rows
    return Run(took_s, sorted(used, reverse=True), hashlib.sha256(b"".join(rows)).hexdigest())


def main(name, *sizes):
    with ExitStack() as stack:
        postgresql, redis = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
        os.environ["PLACEMUSIC_DATABASE_URL"] = postgresql.new_database()
        os.environ["PLACEMUSIC_REDIS_URL"] = redis.url
        folder = catalogue.start_site()

        from django.db import connection

        stack.enter_context(closing(connection))
        work = {"analysis": Analysis, "refresh": Refresh}[name](folder, *map(int, sizes))
        drop_other_jobs()
        connection.cursor().execute("ANALYZE")  # As the server would within a minute.
        first, second = (
            Site(folder, ["taskset", "-c", str(core), *MANAGE], PLACEMUSIC_DATA_DIR=str(folder))
            for core in sorted(os.sched_getaffinity(0))[:2]
        )
        staying, _ = stack.enter_context(first.working(work.queue))
        with second.working(work.queue) as (leaving, _):
            both = [staying, leaving]
            run(work, both)  # The workers load their libraries, and places are linked.
            runs = {"two workers": run(work, both)}
        one = run(work, [staying])
        with second.working(work.queue) as (leaving, _):
            both = [staying, leaving]
            runs["two, the helping one killed"] = run(work, both, kill="other")
            runs["two, the job's own killed"] = run(work, both, kill="job")

    print(f"  one worker: {one.took_s:.1f} s, {one.cpu_s[0]:.1f} CPU-s")
    for label, two in runs.items():
        assert two.digest == one.digest, f"{label}: the results differ"
        print(f"  {label}: {two.took_s:.1f} s, {one.took_s / two.took_s:.2f} times as fast")
    busier, other = runs["two workers"].cpu_s
    print(
        f"  All results are identical. Two workers took {busier:.1f} and {other:.1f} CPU-s, "
        f"which alone would allow {one.cpu_s[0] / busier:.2f} times."
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        for name in ("analysis", "refresh"):
            subprocess.run([sys.executable, "-m", __spec__.name, name], check=True)
