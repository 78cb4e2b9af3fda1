"""Ranking beside the plain way, and each interface that gives a ranking.

python -m benchmarks.ranking [PLACES TRACKS]
"""

import subprocess
import sys
import time
from itertools import islice
from statistics import median

import httpx
import numpy as np

from benchmarks import catalogue
from benchmarks.baselines import plain_ranking
from tests.sites import Site

SIZES = [(25, 400), (1000, 100_000)]


def median_ms(call, items):
    times = []
    for item in items:
        start = time.perf_counter()
        call(item)
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def beside_the_plain_way():
    from apps.catalog.models import Place
    from apps.recommendations.library import current_library
    from apps.recommendations.methods import rankers
    from apps.recommendations.scoring.matching import Match
    from apps.recommendations.scoring.ordering import best_first

    library = current_library()
    space, credits = library.spaces["predicted"], library.tracks.credits
    tracks = space.groups.tracks.astype(float)
    sample = [(r, r.match.knowledge()) for r in rankers(library, list(Place.objects.all()[:100]))]

    def ours(case):
        scores = Match(case[0].profile, case[0].related.scores, credits).borda(space)
        return list(islice(best_first(scores), 10))

    def plain(case):
        scores = plain_ranking.combined(case[0].profile, tracks, space.weights, case[1])
        return np.argpartition(-scores, 10)[:10]

    ours_ms, plain_ms = median_ms(ours, sample), median_ms(plain, sample)
    print(
        f"  combined top ten: {ours_ms:.2f} ms, plain {plain_ms:.2f} ms: {plain_ms / ours_ms:.1f}x"
    )


def over_http(site):
    from django.contrib.auth.models import User
    from django.test import Client

    from apps.catalog.models import Place
    from apps.jobs.models import Job

    Job.objects.all().delete()  # The made-up tracks have no audio to analyse.
    key = site.run("create_api_key", "benchmark").stdout.strip()
    (session := Client()).force_login(User.objects.create_superuser("benchmark"))
    ids = list(Place.objects.values_list("pk", flat=True)[:25])
    with (
        site.serving() as server,
        httpx.Client(
            base_url=server.url,
            headers={"Authorization": f"Api-Key {key}"},
            cookies={"sessionid": session.cookies["sessionid"].value},
            timeout=120,
        ) as client,
    ):
        for path in [
            "/api/v1/places/{}/recommendations/",
            "/api/v1/places/{}/recommendations/?genres=Jazz",
            "/api/v1/places/",
            "/api/v1/tracks/",
            "/tag/tracks/",
            "/admin/",
            "/admin/catalog/place/",
            "/admin/catalog/place/{}/change/",
            "/admin/catalog/track/",
            "/admin/catalog/musician/",
        ]:
            took = median_ms(lambda url: client.get(url).raise_for_status(), map(path.format, ids))
            print(f"  {path}: {took:.0f} ms", flush=True)


def main(places, tracks):
    print(f"{places:,} places, {tracks:,} tracks", flush=True)
    folder = catalogue.start_site()
    catalogue.fill(folder, places, tracks)
    site = Site(folder, PLACEMUSIC_DATA_DIR=str(folder))
    for command in [("rank",), ("recommend", "Place 1"), ("export_places",), ("export_tracks",)]:
        took = median_ms(lambda arguments: site.run(*arguments), [command])
        print(f"  {command[0]}: {took / 1000:.1f} s", flush=True)
    beside_the_plain_way()
    over_http(site)


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*map(int, sys.argv[1:]))
    else:
        for size in SIZES:
            subprocess.run(
                [sys.executable, "-m", "benchmarks.ranking", *map(str, size)], check=True
            )
