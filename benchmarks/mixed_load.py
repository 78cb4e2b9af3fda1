"""Everybody at once, on the embedded set-up.

    python -m benchmarks.mixed_load [--seconds N] [--players N] [--apps N]

A real `serve` with 1,000 places and 10,000 tracks answers apps, visitors, taggers and players,
while a curator keeps importing places and audio, which the workers tag and rank. It fails on any
error status, "database is locked", traceback, failed job or lost write and, in a run of four
minutes or more, on a process whose memory still grows.
"""

import argparse
import asyncio
import os
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import psutil

from benchmarks import catalogue, game_load, game_players
from tests.sites import Site, wait_for

PLACES, TRACKS, TUNES = 1000, 10_000, 20
VISITORS, TAGGERS = 2, 2
PERIODS = 10
MEMORY_JUDGED_FROM_S = 240  # A shorter run is mostly warming up.
# Of each third's peak over the one before. One step is no leak: a model may be loaded late.
GREATEST_GROWTH = 1.05


def set_up(folder):
    """Fill the site. Its made-up tracks borrow the audio and the analyses of a few real tunes."""
    from apps.catalog.models import Track
    from apps.curation.models import Fingerprint
    from apps.game.models import Lobby
    from apps.tagging.models import StoredAnalysis
    from tests.factories import write_tune

    site = Site(folder, PLACEMUSIC_DATA_DIR=str(folder))
    for seed in range(TUNES):
        write_tune(folder / f"tunes/{seed}.wav", seed, seconds=30)
    site.run("import_tracks", "tunes", "--cleared")
    site.run("autotag")
    tunes = [(t, StoredAnalysis.objects.get(audio_hash=t.audio_hash)) for t in Track.objects.all()]

    catalogue.fill(folder, PLACES, TRACKS)
    made_up = list(Track.objects.filter(audio="").values_list("pk", "audio_hash"))
    Fingerprint.objects.bulk_create(Fingerprint(track_id=pk, bits=b"") for pk, _ in made_up)
    for number, (tune, analysis) in enumerate(tunes):
        share = dict(made_up[number::TUNES])
        Track.objects.filter(pk__in=share).update(
            audio=tune.audio, playable_audio=tune.playable_audio, duration_s=tune.duration_s
        )
        same = {
            name: getattr(analysis, name) for name in ("tagger", "extractor", "sound", "vector")
        }
        StoredAnalysis.objects.bulk_create(
            StoredAnalysis(audio_hash=audio_hash, **same) for audio_hash in share.values()
        )
    Lobby.objects.create(name="Load", slug=game_players.LOBBY, has_stand_ins=False)
    site.run("rank")
    return site


def gather_users(site, server, tally, apps):
    from apps.catalog.models import Place, Track
    from benchmarks.mixed_users import App, Curator, Tagger, Visitor

    key = site.run("create_api_key", "benchmark").stdout.strip()
    items = list(Place.objects.all()), list(Track.objects.values_list("pk", flat=True))
    kinds = [Curator, *[App] * apps, *[Visitor] * VISITORS, *[Tagger] * TAGGERS]
    users = [kind(server.url, tally, Random(seed), *items) for seed, kind in enumerate(kinds)]
    users[0].log_in(server.password, site.folder / "tunes")
    for app in users[1 : 1 + apps]:
        app.http.headers["Authorization"] = f"Api-Key {key}"
    return users


def watch_memory(server, stopping):
    """Return each process's own megabytes, second by second.

    Mapped files are left out, as the database's would count once for each connection.
    """
    web = psutil.Process(server.process.pid)
    processes = {"web": web, **{child.cmdline()[-2]: child for child in web.children()}}
    samples = defaultdict(list)
    while not stopping.wait(1):
        for name, process in processes.items():
            memory = process.memory_info()
            samples[name].append((memory.rss - memory.shared) / 2**20)
    return samples


def run(server, users, players, seconds):
    """Return the players' latencies and the processes' memory."""
    stopping = threading.Event()
    with ThreadPoolExecutor(len(users) + 1) as pool:
        memory = pool.submit(watch_memory, server, stopping)
        busy = [pool.submit(user.keep_busy, stopping) for user in users]
        try:
            playing_s = seconds - game_players.GAME_ARRIVALS_S
            latencies_s = asyncio.run(game_players.play(players, playing_s))
        finally:
            stopping.set()
    for user in busy:
        user.result()
    return latencies_s, memory.result()


def audit_imports(site, curator):
    from benchmarks.mixed_users import PLACES_A_SHEET, TRACKS_AN_UPLOAD

    def count(rows):
        return site.query(f"select count(*) from {rows}")[0][0]

    wait_for(lambda: not count("jobs_job where queue = 'imports' and finished_at is null"), 300)
    jobs = site.query("select title, count(*) from jobs_job where status = 'succeeded' group by 1")
    print("Jobs done:", ", ".join(f"{title} {times}" for title, times in jobs))
    sent = PLACES + TRACKS + TUNES + curator.imports * (PLACES_A_SHEET + TRACKS_AN_UPLOAD)
    return {
        "imported rows lost": sent - count("catalog_place") - count("catalog_track"),
        "failed jobs": count("jobs_job where failure != '' or crashes > 0"),
    }


def report_latency(latencies_s):
    print(f"{'ms':22}{'count':>7}{'p50':>8}{'p95':>8}{'p99':>8}{'most':>8}")
    for title, times_s in sorted(latencies_s.items()):
        figures = "".join(f"{1000 * s:8.0f}" for s in np.percentile(times_s, [50, 95, 99, 100]))
        print(f"{title:22}{len(times_s):7}{figures}")


def report_memory(samples):
    """Print each process's peak in each tenth of the run, and return how many still grow."""
    print("Peak MB in each tenth of the run, and the smaller rise from one third to the next")
    growing = 0
    for name, megabytes in samples.items():
        peaks = [part.max() for part in np.array_split(megabytes, PERIODS)]
        first, second, last = (part.max() for part in np.array_split(megabytes, 3))
        growth = min(second / first, last / second)
        growing += growth > GREATEST_GROWTH
        print(f"{name:10}{''.join(f'{peak:6.0f}' for peak in peaks)}{growth - 1:+8.1%}")
    return growing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="at least 45")
    parser.add_argument("--players", type=int, default=100)
    parser.add_argument("--apps", type=int, default=6, help="each asks about ten times a second")
    options = parser.parse_args()
    if options.seconds < 45:
        parser.error("the players need at least 45 seconds")

    site = set_up(catalogue.start_site())
    from benchmarks.mixed_users import Tally  # It needs Django to be set up.

    tally = Tally()
    with site.serving() as server, ThreadPoolExecutor(4) as downloads:
        users = gather_users(site, server, tally, options.apps)
        players = game_players.enrol(server.url, options.players, downloads, Random(0))
        began = time.monotonic()
        tally.latencies_s["game guess"], memory = run(server, users, players, options.seconds)
        print(f"{time.monotonic() - began:.0f} s; load average {os.getloadavg()[0]:.1f}")
        faults = game_load.audit(players) | audit_imports(site, users[0])
    log = server.log.read_text()
    statuses = sum(tally.statuses.values(), Counter())
    faults = {
        "5xx": sum(times for status, times in statuses.items() if status >= 500),
        "4xx": sum(times for status, times in statuses.items() if 400 <= status < 500),
        "database is locked": log.count("database is locked"),
        "tracebacks": log.count("Traceback"),
        **faults,
    }
    report_latency(tally.latencies_s)
    growing = report_memory(memory)
    if options.seconds >= MEMORY_JUDGED_FROM_S:
        faults["processes that grow"] = growing
    print(", ".join(f"{name}: {count}" for name, count in faults.items()))
    if any(faults.values()):
        sys.exit(f"{log}\nStatuses: {dict(tally.statuses)}")


if __name__ == "__main__":
    main()
