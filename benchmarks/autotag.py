"""The autotag pipeline: its use of cores beside the plain tagger, and a catalogue of 100,000.

    python -m benchmarks.autotag [--tagger paper] [--tracks N] [--labelled N]

The large catalogue repeats Emotify's vectors with noise, and draws one judgement from each
track's vote shares. It measures time and memory, not accuracy.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import django
import numpy as np

from benchmarks.paper_tagger import EMOTIFY

CLIPS_TIMED = 150
ROWS_AT_ONCE = 2000
# Runs a command and prints its peak memory. A child of this large process would inherit its peak.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def manage(title, *arguments):
    """Run a command as a user would, start-up included."""
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "placemusic", *arguments]
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    peak_mb = int(result.stdout.split()[-1]) / MAXRSS_PER_MB
    print(f"{title:56}{time.perf_counter() - start:7.1f} s{peak_mb:6.0f} MB", flush=True)


def time_cores(name):
    from joblib import cpu_count
    from threadpoolctl import threadpool_limits

    from apps.catalog.models import Track
    from apps.jobs.progress import Progress
    from apps.tagging.autotag.analyses import Analyses
    from apps.tagging.autotag.taggers import open_tagger
    from benchmarks.baselines import paper_tagger as baseline

    analyses = Analyses(name, open_tagger(name, Progress()))
    tracks = Track.objects.filter(pk__in=Track.objects.values("pk")[:CLIPS_TIMED])
    paths = [Path(track.audio.path) for track in tracks]
    analyses.tagger.analyse(paths[0])
    baseline.features(paths[0])

    start = time.perf_counter()
    with threadpool_limits(1):
        for path in paths:
            baseline.features(path)
    rates = {"The plain tagger's features": len(paths) / (time.perf_counter() - start)}
    for cores in dict.fromkeys([1, cpu_count()]):
        os.environ["LOKY_MAX_CPU_COUNT"] = str(cores)
        analyses.stored.filter(audio_hash__in=tracks.values("audio_hash")).delete()
        start = time.perf_counter()
        analyses.complete(tracks, Progress())
        rates[f"Analysing and storing, cores: {cores}"] = len(paths) / (time.perf_counter() - start)
    for title, rate in rates.items():
        print(f"{title:56}{rate:7.1f} clips a second")
    _, one_core, *more = rates.values()
    print(f"{'Gain from every core':56}{max(more, default=one_core) / one_core:7.2f} times")
    return analyses


def grow_catalogue(analyses, count, labelled):
    from django.db import transaction

    from apps.catalog.models import Track
    from apps.tagging.autotag.examples import load_examples
    from apps.tagging.models import Judgement, StoredAnalysis

    examples = load_examples(analyses.music())
    vectors, tag_ids = analyses.vectors(examples.audio_hashes), np.array(examples.tag_ids)
    offered = tag_ids[examples.labels.weights.any(axis=0)].tolist()
    spread, random = vectors.std(axis=0), np.random.default_rng(0)
    for start in range(Track.objects.count(), count, ROWS_AT_ONCE):
        tracks, stored, judgements = [], [], []
        for number in range(start, min(start + ROWS_AT_ONCE, count)):
            source, audio_hash = number % len(vectors), hashlib.sha256(b"%d" % number).hexdigest()
            vector = vectors[source] + 0.2 * spread * random.standard_normal(len(spread), "f")
            tracks.append(Track(title=str(number), audio_hash=audio_hash, duration_s=30))
            stored.append(
                StoredAnalysis(
                    audio_hash=audio_hash,
                    tagger=analyses.name,
                    extractor=analyses.tagger.extractor,
                    sound="music",
                    vector=vector.tobytes(),
                )
            )
            if number < labelled:
                chosen = tag_ids[random.random(len(tag_ids)) < examples.labels.shares[source]]
                judgements.append(
                    Judgement(track=tracks[-1], offered=offered, chosen=chosen.tolist())
                )
        with transaction.atomic():
            for rows in filter(None, [tracks, stored, judgements]):
                type(rows[0]).objects.bulk_create(rows)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--tagger", default="default")
    parser.add_argument("--tracks", type=int, default=100_000)
    parser.add_argument("--labelled", type=int, default=50_000)
    options = parser.parse_args()
    autotag = ["autotag", "--tagger", options.tagger]

    manage("Importing Emotify", "import_tracks", EMOTIFY / "tracks.csv")
    manage("Importing its votes", "import_tags", EMOTIFY / "votes.csv")
    manage("autotag: analysing 400, training, validating", *autotag)
    manage("autotag: nothing new", *autotag)
    django.setup()
    analyses = time_cores(options.tagger)
    grow_catalogue(analyses, options.tracks, options.labelled)
    manage(f"autotag: training on {options.labelled:,}, tagging {options.tracks:,}", *autotag)
    manage("autotag: nothing new", *autotag)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data_dir:
        os.environ["PLACEMUSIC_DATA_DIR"] = data_dir
        os.environ["DJANGO_SETTINGS_MODULE"] = "placemusic.settings"
        os.environ.setdefault("PLACEMUSIC_MODEL_DIR", ".cache/models")
        main()
