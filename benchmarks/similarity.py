"""Similar tracks beside brute force, and the pages and the API at the demo's size and at 100,000.

    python -m benchmarks.similarity [--tracks N]

Each track of the catalogue takes most of a CAL500 song's words, with random counts, and some rarer
ones. CAL500's few words are on very many songs, which is the hard case for an index. The vectors
are random: this measures time, and `benchmarks.similarity_blend` measures quality. Requests go
through all of Django, in this process.
"""

import argparse
import csv
import hashlib
import os
import random
import resource
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.autotag import MAXRSS_PER_MB
from benchmarks.baselines.plain_similarity import relative_frequencies, top_ten
from benchmarks.catalogue import start_site

CAL500 = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", "../shared/data")) / "cal500/words.csv"
DEMO_TRACKS = 62
QUERIES = 30
ROWS_AT_ONCE = 2000
SEARCHES = ["rock", "male lead vocals", "love", "beatles", "the blues guitar", "s", "zzzz"]


def read_cal500():
    """Return (words of the title, artist, [(category, word)]) for each song."""
    words = defaultdict(list)
    with CAL500.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            words[row["track"], row["artist"]].append((row["category"], row["word"]))
    return [(name.split("-", 1)[-1].split("_"), artist, w) for (name, artist), w in words.items()]


def grow_catalogue(count):
    from apps.catalog.models import Credit, Musician, Rights, Track
    from apps.core.changes import gathered
    from apps.game.models import TrackWord
    from apps.game.word_match import key
    from apps.tagging.models import StoredAnalysis
    from apps.tagging.taggers.listener_vector import NAMES

    songs, dice, noise = read_cal500(), random.Random(count), np.random.default_rng(count)
    title_words = [word for title, _, _ in songs for word in title]
    musicians = Musician.objects.bulk_create(
        Musician(name=f"{songs[n % len(songs)][1]} {n // len(songs) or ''}".strip())
        for n in range(count // 8 + 1)
    )
    for start in range(Track.objects.count(), count, ROWS_AT_ONCE):
        rows = defaultdict(list)
        for number in range(start, min(start + ROWS_AT_ONCE, count)):
            musician = dice.choice(musicians)
            track = Track(
                title=" ".join(dice.choices(title_words, k=dice.randint(1, 5))).title(),
                audio_hash=hashlib.sha256(b"%d" % number).hexdigest(),
                duration_s=200,
                rights=Rights.CLEARED,
            )
            words = [word for word in dice.choice(songs)[2] if dice.random() < 0.8]
            words.append(("miscellaneous", dice.choice(title_words)))
            if dice.random() < 0.5:
                words.append(("artist", musician.name.lower()))
            rows[Track].append(track)
            rows[Credit].append(Credit(track=track, musician=musician))
            rows[TrackWord] += [
                TrackWord(track=track, category=c, key=k, label=label, count=dice.randint(1, 3))
                for (c, k), label in {(c, key(label)): label for c, label in words}.items()
            ]
            rows[StoredAnalysis].append(
                StoredAnalysis(
                    audio_hash=track.audio_hash,
                    tagger="default",
                    sound="music",
                    vector=noise.standard_normal(len(NAMES), "f").tobytes(),
                )
            )
        with gathered():
            for model, objects in rows.items():
                model.objects.bulk_create(objects)


def timed(function, *arguments):
    """Return the milliseconds that a call takes, and its result."""
    start = time.perf_counter()
    result = function(*arguments)
    return 1000 * (time.perf_counter() - start), result


def report(title, times_ms):
    print(f"  {title:52}{median(times_ms):9.1f}{max(times_ms):9.1f}", flush=True)


def time_index():
    from apps.search.index import PARTS

    for name, part in PARTS.items():
        report(f"The job that stores {name}", [timed(part.publish)[0]])
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MAXRSS_PER_MB
    print(f"  {'Peak memory of this process so far, MB':52}{peak_mb:9.0f}")


def time_top_ten(tracks):
    from apps.catalog.models import Track
    from apps.game.models import TrackWord
    from apps.search.evidence import descriptions
    from apps.search.index import nearest
    from apps.search.models import Measure
    from apps.search.results import similar_tracks
    from apps.search.scoring.blend import Evidence
    from apps.search.scoring.weights import PAPER_WEIGHTS

    ids = list(Track.objects.order_by("audio_hash").values_list("pk", flat=True))
    described = dict(descriptions(TrackWord.objects.all()))
    songs = [relative_frequencies(described[pk]) for pk in ids]
    plain, indexed, whole = [], [], []
    for track in tracks:
        plain_ms, expected = timed(top_ten, ids.index(track.pk), songs, PAPER_WEIGHTS)
        index_ms, _ = timed(nearest, track.pk, Evidence(described[track.pk]), PAPER_WEIGHTS, 10)
        whole_ms, answer = timed(similar_tracks, track, Measure.PAPER)
        assert [result.track.pk for result in answer.results] == [ids[i] for i, _ in expected]
        plain.append(plain_ms), indexed.append(index_ms), whole.append(whole_ms)

    report("The paper's top ten, by brute force in memory", plain)
    for title, times_ms in [("From the index", indexed), ("With its database queries", whole)]:
        report(f"{title}: {sum(plain) / sum(times_ms):.3g} times as fast", times_ms)


def time_requests(tracks):
    from django.test import Client

    from apps.api.models import ApiKey

    _, api_key = ApiKey.objects.create_key(name="benchmark")
    client = Client(headers={"Authorization": f"Api-Key {api_key}", "Host": "localhost"})

    def get(path):
        time_ms, reply = timed(client.get, path)
        assert reply.status_code == 200, path
        return time_ms

    for pattern, values in [
        ("/tracks/?page={}", ["1", "2", "1000000"] * 5),
        ("/tracks/?search={}", SEARCHES * 4),
        ("/api/v1/tracks/?search={}", SEARCHES * 4),
        ("/tracks/{}/", [track.pk for track in tracks]),
        ("/tracks/{}/?measure=paper", [track.pk for track in tracks]),
        ("/api/v1/tracks/{}/similar/", [track.pk for track in tracks]),
    ]:
        get(pattern.format(values[0]))
        report(pattern.format("…"), [get(pattern.format(value)) for value in values])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--tracks", type=int, default=100_000)
    options = parser.parse_args()
    start_site()
    from apps.catalog.models import Track

    for count in [DEMO_TRACKS, options.tracks]:
        grow_catalogue(count)
        print(f"{f'{count:,} tracks, in milliseconds':54}{'median':>9}{'worst':>9}")
        tracks = list(Track.objects.order_by("audio_hash")[:QUERIES])
        time_index()
        time_top_ten(tracks)
        time_requests(tracks)


if __name__ == "__main__":
    main()
