"""Made-up participants who differ from one another, for checking the statistics."""

from itertools import combinations

import numpy as np
from scipy.special import expit

from apps.evaluation import enrolment, steps
from apps.evaluation.statistics.significance import Differences, compare, z_test
from apps.evaluation.statistics.weights import RatedPair
from apps.search.scoring.words import weighted_mean

PLANTED_WEIGHTS = {"genre": 45, "instrument": 10, "artist": 25, "title": 0, "miscellaneous": 20}


def sessions(random, people, merits):
    """Return each person's ticks by method, and their number of sessions.

    Some tick more than others, each has their own taste among the methods, and some stop early.
    """
    sizes = random.integers(2, 19, people)
    tastes = random.normal(0, 0.8, (people, 1)) + random.normal(0, 0.8, (people, len(merits)))
    return random.binomial(sizes[:, None], expit(tastes + merits - 1)), sizes


def by_participant(ticks, sizes):
    pairs = combinations(range(ticks.shape[1]), 2)
    return compare({(a, b): Differences(ticks[:, a] - ticks[:, b], sizes) for a, b in pairs})


def shows_a_difference(ticks, sizes):
    return any(result.is_significant for result in by_participant(ticks, sizes).values())


def z_test_shows_a_difference(ticks, sizes):
    counts = [(total, sizes.sum()) for total in ticks.sum(axis=0)]
    return any((z_test(*pair) or (0, 1))[1] < 0.05 for pair in combinations(counts, 2))


def first_wins(ticks, sizes):
    results = [r for (a, _), r in by_participant(ticks, sizes).items() if a == 0]
    return all(r.is_significant and r.difference.value > 0 for r in results)


def take_part(study, people, answer):
    """Lead people through a study, as its pages would. `answer` gives the data for a form."""
    for number in range(people):
        person = enrolment.enrol(study, str(number), str(number), is_preview=False)
        while form := steps.current_form(person):
            assert not steps.submit(person, {"step": str(form.step.pk), **answer(form)})


def rated_pairs(random, weights, pairs, raters=5):
    """Each of many people rates four pairs, in tens, with a lean and a noise of their own."""
    leans = random.normal(0, 0.08, pairs * raters // 4)
    rated = []
    for _ in range(pairs):
        categories = {name: random.random() for name in weights if random.random() < 0.8}
        truth = weighted_mean(categories, weights) or 0
        said = truth + random.choice(leans, raters) + random.normal(0, 0.1, raters)
        rated.append(RatedPair(categories, float(np.mean(said.clip(0, 1).round(1)))))
    return rated
