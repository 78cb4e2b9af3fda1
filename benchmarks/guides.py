"""Playlists, GPX files and offline bundles, small and at their limits.

python -m benchmarks.guides [PLACES TRACKS]
"""

import io
import sys
import time
import tracemalloc
from itertools import pairwise
from statistics import mean, median

import numpy as np

from benchmarks import catalogue
from benchmarks.measuring import at_each_size

AUDIO_BYTES = 3_000_000  # A three-minute MP3.
CITY = "Benchmark"


def report(name, call, times=3):
    """Print the median CPU time, and return the last result."""
    took_s = []
    for _ in range(times):
        start = time.process_time()
        result = call()
        took_s.append(time.process_time() - start)
    print(f"  {name}: {1000 * median(took_s):,.1f} ms", flush=True)
    return result


def lay_out_city(random):
    """Move up to 100 places onto a street, 300 m apart, and give the tracks differing lengths."""
    from django.db.models import F

    from apps.catalog.models import Place, Track
    from apps.core.storage import media

    places = list(Place.objects.order_by("pk")[:100])
    for number, place in enumerate(places):
        place.city, place.latitude, place.longitude = CITY, 50 + 0.0027 * number, 10
    Place.objects.bulk_update(places, ["city", "latitude", "longitude"])
    media.put("audio/any.mp3", io.BytesIO(random.bytes(AUDIO_BYTES)))
    Track.objects.update(duration_s=120 + F("pk") * 7919 % 180, playable_audio="audio/any.mp3")
    return places


def compare_with_top_tracks(playlist):
    """Set the playlist beside taking each place's best unplayed tracks until its time is up."""
    from apps.guides.planning.sequence import mood_change
    from apps.recommendations.results import recommend
    from apps.tagging.profiles import load_profiles

    plain, clock_s = [], 0
    for stop in playlist.stops:
        for result in recommend(stop.place, limit=100).results:
            end_s = stop.visit.start_s + stop.visit.duration_s
            if clock_s < end_s and result.track.pk not in plain:
                plain.append(result.track.pk)
                clock_s += result.track.duration_s

    def roughness(track_ids):
        profiles = load_profiles("track", track_ids)
        moods = [frozenset(entry.tag.pk for entry in profiles.of(pk)) for pk in track_ids]
        changes = [mood_change(*pair) for pair in pairwise(moods)]
        return f"{mean(changes):.2f} on average, {mean(c > 0.8 for c in changes):.0%} above 0.8"

    cues = playlist.tracks
    print(
        f"    {len(cues)} tracks, {sum(cue.play_s < cue.track.duration_s for cue in cues)} faded, "
        f"{playlist.silence_s:.0f} s silent\n"
        f"    changes of mood: {roughness([cue.track.pk for cue in cues])}; "
        f"with the top tracks in order: {roughness(plain)}"
    )


def playlists(places):
    from apps.guides.playlists import playlist_for
    from tests.guides.factories import make_walk

    for count, visit_s in [(8, 600), (len(places), 540)]:
        walk = make_walk(*places[:count], visit_s=visit_s)
        playlist = playlist_for(walk)  # Loads the library, if it is needed.
        name = f"playlist of {count} stops, {playlist.duration_s / 3600:.1f} hours"
        compare_with_top_tracks(report(name, lambda walk=walk: playlist_for(walk)))


def gpx_files(places, random):
    from apps.guides import gpx
    from tests.guides.factories import gpx_of

    for count in (1000, gpx.MAX_POINTS):
        latitudes = np.linspace(places[0].latitude, places[-1].latitude, count)
        data = gpx_of(zip(latitudes, 10 + random.normal(0, 2e-5, count), strict=True))
        name = f"reading {count:,} GPX points"
        route = report(name, lambda data=data: gpx.read_route("walk.gpx", io.BytesIO(data)))
        report("  and finding the stops", lambda route=route: gpx.stops_along(route, 50, 300))


def bundles():
    from apps.guides.bundles.availability import availability_of
    from apps.guides.jobs import update_bundles
    from apps.guides.models import Bundle
    from apps.jobs.progress import Progress

    def update():
        update_bundles.function(Progress())
        return Bundle.objects.get()

    Bundle.objects.create(city=CITY, tracks_per_place=2)
    bundle = report("building the city's bundle", update, times=1)
    report("finding it unchanged", update)
    report("checking it before a download", lambda: availability_of(bundle))
    Bundle.objects.update(digest="")
    tracemalloc.start()
    update()
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    print(f"    it has {bundle.size_bytes / 1e6:,.0f} MB, and building it holds {peak_mb:.0f} MB")


def main(places, tracks):
    catalogue.fill(catalogue.start_site(), places, tracks)

    from django.core.management import call_command

    random = np.random.default_rng(0)
    city = lay_out_city(random)
    call_command("rank", stderr=io.StringIO())
    playlists(city)
    gpx_files(city, random)
    bundles()


if __name__ == "__main__":
    at_each_size(main, "benchmarks.guides", sys.argv[1:], [(25, 400), (10_000, 100_000)])
