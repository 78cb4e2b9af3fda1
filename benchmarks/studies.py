"""The studies' statistics on simulated participants, and their slow steps on a large catalogue.

python -m benchmarks.studies [PLACES TRACKS]
"""

import gc
import sys
import time
from contextlib import contextmanager

import numpy as np

from benchmarks import catalogue

STUDIES = 2000
PARTICIPANTS = 200
OFFLINE_PLACES = 500


def simulations():
    from apps.evaluation.statistics.weights import fit_and_validate
    from apps.search.scoring.weights import PAPER_WEIGHTS
    from tests.evaluation import simulated

    gc.freeze()  # statsmodels collects all garbage at each Holm correction.
    random = np.random.default_rng(0)

    def share(outcome, studies):
        return f"{np.mean([outcome(*study) for study in studies]):.1%}"

    for people, methods in [(6, 2), (12, 2), (31, 2), (20, 5), (58, 5)]:
        null = [simulated.sessions(random, people, np.zeros(methods)) for _ in range(STUDIES)]
        print(
            f"{people} people, {methods} equal methods: a difference is declared in "
            f"{share(simulated.shows_a_difference, null)} of studies; by the z-tests, in "
            f"{share(simulated.z_test_shows_a_difference, null)}"
        )
    for people in (20, 58):
        merits = np.array([1.2, 0, 0, 0, -0.5])
        studies = [simulated.sessions(random, people, merits) for _ in range(STUDIES // 10)]
        print(
            f"{people} people: the planted winner of 5 wins {share(simulated.first_wins, studies)}"
        )

    planted = simulated.PLANTED_WEIGHTS
    for pairs in (32, 128):
        studies = [simulated.rated_pairs(random, planted, pairs) for _ in range(STUDIES // 100)]
        fits = [fit_and_validate(rated, PAPER_WEIGHTS).weights for rated in studies]
        misses = [abs(weights[name] - planted[name]) for weights in fits for name in planted]
        print(f"{pairs} pairs: a fitted weight misses by {np.mean(misses):.1f} of 100 on average")


@contextmanager
def timed(name):
    start = time.process_time()
    yield
    print(f"{name}: {time.process_time() - start:.1f} CPU-s", flush=True)


def at_scale(folder, places, tracks):
    from django.core.management import call_command

    from apps.evaluation import lifecycle, offline
    from apps.evaluation.models import Study
    from apps.evaluation.reports import results
    from apps.game.models import TrackWord
    from apps.jobs.progress import Progress
    from apps.tagging.models import Prediction, Tag
    from tests.evaluation.simulated import take_part

    print(f"{places:,} places, {tracks:,} tracks", flush=True)
    random = np.random.default_rng(0)
    catalogue.fill(folder, places, tracks)
    Prediction.objects.update(probabilities={t.pk: random.random() for t in Tag.objects.all()})
    TrackWord.objects.bulk_create(
        TrackWord(track_id=pk, category=category, key=word, label=word, count=1)
        for pk in range(1, tracks, 10)
        for category in ("genre", "instrument", "miscellaneous")
        for word in random.choice(list("abcdef"), 2, replace=False)
    )
    call_command("rank", "--all")

    for kind in ("likeness", "tags", "suiting"):
        study = Study.objects.create(slug=kind, kind=kind)
        with timed(f"Open a study of kind {kind}"):
            lifecycle.freeze(study.pk, Progress(), then_open=True)
    study.refresh_from_db()
    answer = {"genres": [study.frozen["genres"][0]["name"]], "ticked": [1]}
    with timed(f"{PARTICIPANTS} participants at 10 places each"):
        take_part(study, PARTICIPANTS, lambda form: answer)
    with timed("Their report"):
        results.report(study, {})
    with timed("Their data"):
        results.archive(study)
    with timed(f"The offline report on {OFFLINE_PLACES} places"):
        offline.measure(Progress(), 10, OFFLINE_PLACES)


if __name__ == "__main__":
    site = catalogue.start_site()
    if not sys.argv[1:]:
        simulations()
    at_scale(site, *map(int, sys.argv[1:] or (10_000, 100_000)))
