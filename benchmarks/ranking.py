"""A full `rank` beside the plain way and beside adding ten tracks, and what is computed on request.

python -m benchmarks.ranking [PLACES TRACKS [--lumpy]]
"""

import sys
import time
from dataclasses import replace
from itertools import islice
from statistics import mean, median

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import catalogue
from benchmarks.baselines import plain_ranking
from benchmarks.measuring import at_each_size, cost_of, median_ms
from tests.sites import Site

SAMPLE = 200
ADDED, ADDITIONS = 10, 9


@threadpool_limits.wrap(1)  # Its idle threads would spin, and double its CPU time.
def plain_way():
    """Return its CPU time a place. It is handed the spreading's result, and writes nothing."""
    from apps.catalog.models import Place
    from apps.recommendations.library import current_library
    from apps.recommendations.methods import rankers
    from apps.recommendations.models import Method
    from apps.recommendations.policy import Policy

    library = current_library()
    space, credits = library.places.space("predicted"), library.tracks.credits
    tracks = space.tracks.astype(float)
    sample, took_s = list(rankers(library, list(Place.objects.all()[:SAMPLE]))), 0
    for ranker in sample:
        knowledge = credits.best(ranker.related.scores)[credits.alike.of_track]
        start = time.process_time()
        scores = plain_ranking.combined(ranker.profile, tracks, space.weights, knowledge)
        np.argpartition(-scores, 10)[:10]
        took_s += time.process_time() - start

        best = np.argsort(-scores.round(12), kind="stable")[:10]
        expected = [library.tracks.ids[row] for row in best if scores[row]]
        ours = replace(ranker, policy=Policy()).ranked(Method.COMBINED)
        assert [entry[0] for entry in islice(ours, 10)] == expected
    print(f"  `combined` gives the plain way's top ten for all {len(sample)} places tried")
    return 1000 * took_s / len(sample)


def add_tracks(random):
    """Each has new tags, and the musicians and the genre of some track of the catalogue."""
    from apps.catalog.models import Credit, Track
    from apps.tagging.models import Prediction, Tag

    track_ids = []
    for pk in random.choice(Track.objects.values_list("pk", flat=True), ADDED).tolist():
        track, credits = Track.objects.get(pk=pk), list(Credit.objects.filter(track=pk))
        track.pk, track.audio_hash = None, random.bytes(32).hex()
        track.save(force_insert=True)
        Credit.objects.bulk_create(
            Credit(track=track, musician_id=one.musician_id, role=one.role) for one in credits
        )
        track_ids.append(track.pk)
    tag_ids = [tag.pk for tag in Tag.objects.exclude(installed_as="")]
    Prediction.objects.bulk_create(catalogue.predictions(random, track_ids, tag_ids))


@threadpool_limits.wrap(1)
def additions(full):
    """Time the job in a process that is running already, as a worker is."""
    from apps.jobs.progress import Progress
    from apps.recommendations.jobs import rank

    random, times_s, counts = np.random.default_rng(1), [], []
    for _ in range(ADDITIONS):
        add_tracks(random)
        progress, start = Progress(), time.process_time()
        rank.function(progress, refresh=True)
        times_s.append(time.process_time() - start)
        counts.append(progress.counts["ranked"])
    print(f"  adding {ADDED} tracks, {ADDITIONS} times: lists ranked {sorted(counts)}")
    for name, each_s in [("median", median(times_s)), ("mean", mean(times_s))]:
        print(f"    {name} {each_s:.2f} CPU-s, {each_s / full.cpu_s:.3f} of rank --all")


def on_request():
    from apps.catalog.models import Genre, Place, Track
    from apps.recommendations.models import Method
    from apps.recommendations.options import RankingOptions
    from apps.recommendations.results import match, recommend
    from apps.recommendations.track_places import places_for
    from apps.tagging.models import Tag

    places, jazz = list(Place.objects.all()[:25]), list(Genre.objects.filter(name="Jazz"))
    for name, call, items in [
        ("stored list", recommend, places),
        ("combined", lambda place: recommend(place, Method.COMBINED), places),
        ("jazz only", lambda place: recommend(place, options=RankingOptions(jazz)), places),
        (
            "leaning to jazz",
            lambda place: recommend(place, options=RankingOptions(jazz, lean=True)),
            places,
        ),
        ("100 tracks", lambda place: recommend(place, limit=100), places),
        ("a tag's music", lambda tag: match([tag]), Tag.objects.all()),
        ("a track's places", places_for, Track.objects.all()[:25]),
    ]:
        print(f"  {name}: {median_ms(call, items):.1f} ms")


def main(places, tracks, *options):
    folder = catalogue.start_site()
    catalogue.fill(folder, places, tracks, lumpy="--lumpy" in options)
    site = Site(folder, PLACEMUSIC_DATA_DIR=str(folder))
    first = cost_of(site, "rank")

    from apps.recommendations.models import Listing, Ranking

    Ranking.objects.all().delete()  # So that every row is written again.
    Listing.objects.all().delete()
    full, plain_ms = cost_of(site, "rank", "--all"), plain_way()
    print(f"  the plain way: {plain_ms:.2f} ms a place")
    for name, cost in [("rank --all", full), ("the first rank, which also links", first)]:
        each_ms = 1000 * cost.cpu_s / places
        print(
            f"  {name}: {cost}; {each_ms:.2f} ms a place, {each_ms / plain_ms:.2f} of the plain way"
        )
    additions(full)
    for arguments in [(), ("--method", "combined")]:
        cost = cost_of(site, "recommend", "Place 1", *arguments)
        print(f"  {' '.join(['recommend', *arguments])}: {cost}")
    on_request()


if __name__ == "__main__":
    sizes = [(25, 400), (10_000, 100_000), (10_000, 100_000, "--lumpy")]
    at_each_size(main, "benchmarks.ranking", sys.argv[1:], sizes)
