"""A full `rank` beside the plain way, and what is computed on request.

python -m benchmarks.ranking [PLACES TRACKS [--lumpy]]
"""

import sys
import time
from dataclasses import replace
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import catalogue
from benchmarks.baselines import plain_ranking
from benchmarks.measuring import at_each_size, cost_of, median_ms
from tests.sites import Site

SAMPLE = 200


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
    for arguments in [(), ("--method", "combined")]:
        cost = cost_of(site, "recommend", "Place 1", *arguments)
        print(f"  {' '.join(['recommend', *arguments])}: {cost}")
    on_request()


if __name__ == "__main__":
    sizes = [(25, 400), (10_000, 100_000), (10_000, 100_000, "--lumpy")]
    at_each_size(main, "benchmarks.ranking", sys.argv[1:], sizes)
