"""What a small crowd's answers do to the lists: Emotify's judgements, in the survey's own order.

    python -m benchmarks.survey_replay [DATA_FOLDER] [--seeds N]

Each tagger gives ten answers. An answer is one of the real judgements of the track that the survey
asks for, and a track that has only a few left is skipped. The tagger learns, and the places of
moods.csv are ranked again, every hundred answers at most. The judge is the judgements not yet used.
As that judge changes, the lists from before any answer are judged by it too, and the gain is the
difference. Figures are means over the seeds, with the gain's standard error and its lowest.

DATA_FOLDER is as for `listener_fit`. To measure another commit, copy this file into its checkout.
"""

import argparse
import csv
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing, redirect_stderr
from io import StringIO
from math import nan, sqrt
from pathlib import Path
from random import Random
from statistics import mean, pstdev, stdev

from benchmarks import catalogue
from benchmarks.baselines import listener_fit
from benchmarks.listener_common import SAMPLE_DATA

REPORTED = [50, 200, 1000]
RANKED = [25, 50, *range(100, 1001, 100)]
ANSWERS_EACH = 10
KEPT = 5  # Of each track's judgements, for the judge.


def read_judgements():
    """Return, by file name, the set of words that each of its listeners chose."""
    chosen = defaultdict(lambda: defaultdict(set))
    with (SAMPLE_DATA / "emotify/votes.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            chosen[row["track"]][row["tagger"]].update(filter(None, [row["tag"]]))
    return {name: list(by_tagger.values()) for name, by_tagger in chosen.items()}


def judge_of(left, whole, words):
    """Keep the scale of all the judgements: fewer spread more, which would shrink every figure."""
    judge = {}
    for word in words:
        shares, scale = (
            {name: mean(word in one for one in theirs) for name, theirs in judgements.items()}
            for judgements in (left, whole)
        )
        centre, spread = mean(scale.values()), pstdev(scale.values())
        judge[word] = {name: (share - centre) / spread for name, share in shares.items()}
    return judge


def run(*command):
    from django.core.management import call_command

    with redirect_stderr(StringIO()):  # Where a job shows its progress.
        call_command(*command, stdout=StringIO())


def ranked_lists():
    """Let the site take up the answers, and return each place's file names and its tags."""
    from apps.catalog.models import Place, Track
    from apps.jobs.progress import Progress
    from apps.recommendations.models import Method
    from apps.recommendations.options import DEFAULT_OPTIONS
    from apps.recommendations.results import lists_for
    from apps.tagging.autotag.pipeline import tag_tracks
    from apps.tagging.profiles import load_profiles

    tag_tracks(Progress(), None, None)
    run("rank", "--all")
    place_ids = list(Place.objects.values_list("pk", flat=True))
    files = dict(Track.objects.values_list("pk", "file_name"))
    answers = lists_for(place_ids, Method.CURATED, 10, DEFAULT_OPTIONS)
    answers = {pk: answer for pk, answer in zip(place_ids, answers, strict=True) if not answer.hold}
    profiles = load_profiles("place", place_ids)
    lists = [[files[result.track.pk] for result in answer.results] for answer in answers.values()]
    return lists, [[entry.tag.name for entry in profiles.of(pk)] for pk in answers]


def replay(seed, before):
    """Yield, for each of REPORTED, the fits now, those of `before`, and the tracks answered."""
    from apps.tagging import survey
    from apps.tagging.models import Tag

    left, random, asked, spent = read_judgements(), Random(seed), set(), []
    words = sorted({word for theirs in left.values() for one in theirs for word in one})
    tag_ids = dict(Tag.objects.filter(name__in=words).values_list("name", "pk"))
    for number in range(1, REPORTED[-1] + 1):
        tagger = survey.Tagger(f"tagger {seed} {(number - 1) // ANSWERS_EACH}")
        track = survey.next_item("track", tagger, spent)
        theirs = left[track.file_name]
        chosen = theirs.pop(random.randrange(len(theirs)))
        survey.record(track, tagger, tag_ids.values(), [tag_ids[word] for word in chosen])
        asked.add(track.pk)
        if len(theirs) <= KEPT:
            spent.append(track.pk)
        if number in RANKED:
            now = ranked_lists()
        if number in REPORTED:
            yield (
                *fits(now, judge := judge_of(left, read_judgements(), words)),
                *fits(before, judge),
                len(asked),
            )


def fits(lists_and_tags, judge):
    return [listener_fit.fit(*lists_and_tags, judge, depth) for depth in (1, 10)]


def cells(fits, fits_with_none):
    gains = [fit - with_none for fit, with_none in zip(fits, fits_with_none, strict=True)]
    error = stdev(gains) / sqrt(len(gains)) if len(gains) > 1 else nan
    return f"{mean(fits):.3f} | {mean(gains):+.3f} ± {error:.3f} | {min(gains):+.3f}"


def main(folder, analysed, seeds):
    if analysed:
        shutil.copytree(analysed, folder, dirs_exist_ok=True)
    catalogue.start_site(folder)

    from django.db import connection

    from apps.core.versioned_cache import renew

    if not analysed:
        run("import_tracks", SAMPLE_DATA / "emotify/tracks.csv", "--cleared")
    run("import_places", SAMPLE_DATA / "places/moods.csv")
    run("autotag")
    before = ranked_lists()
    first, ten = fits(before, listener_fit.emotify(SAMPLE_DATA / "emotify/labels.csv"))
    print(f"With no answers, the fit is {first:.3f} at 1 and {ten:.3f} at 10.", flush=True)

    runs, arrays = [], folder / "media/arrays"
    first_arrays = shutil.copytree(arrays, folder / "first arrays")
    with closing(sqlite3.connect(":memory:")) as start:
        connection.connection.backup(start)
        for seed in range(seeds):
            start.backup(connection.connection)
            shutil.copytree(first_arrays, arrays, dirs_exist_ok=True)
            renew("ranked tracks", "ranked places", "track tags", "lists")
            runs.append(list(replay(seed, before)))
            shown = "; ".join(f"{row[0]:.3f} {row[1]:.3f}" for row in runs[-1])
            print(f"Seed {seed}: {shown}", flush=True)
    print("| Answers | Fit at 1 | Gain | Lowest | Fit at 10 | Gain | Lowest | Tracks answered |")
    for count, rows in zip(REPORTED, zip(*runs, strict=True), strict=True):
        first, ten, first_with_none, ten_with_none, asked = zip(*rows, strict=True)
        figures = f"{cells(first, first_with_none)} | {cells(ten, ten_with_none)}"
        print(f"| {count:,} | {figures} | {mean(asked):.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("analysed", nargs="?")
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="placemusic-benchmark-") as temporary:
        main(Path(temporary), options.analysed, options.seeds)
