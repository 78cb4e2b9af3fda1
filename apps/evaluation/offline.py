"""Comparing the methods without listeners: coverage, variety and concentration."""

from collections import defaultdict
from dataclasses import asdict
from random import Random

from apps.catalog.models import Credit, Musician, Place, Track
from apps.catalog.policies import MusicPolicy
from apps.core.batches import batches
from apps.core.exceptions import ExpectedError
from apps.evaluation.models import OfflineReport
from apps.evaluation.rankings import bring_up_to_date
from apps.evaluation.statistics.spread import spread
from apps.evaluation.stimuli import shuffled_ids
from apps.jobs.progress import Progress
from apps.recommendations.models import Method
from apps.recommendations.options import DEFAULT_OPTIONS
from apps.recommendations.results import lists_for

PLACES_AT_ONCE = 100


def measure(progress: Progress, list_length: int, sample: int | None) -> None:
    """Store a report on every published place, or on a sample that is the same each time."""
    bring_up_to_date(progress)
    places = Place.objects.filter(is_published=True).exclude(music_policy=MusicPolicy.SILENCE)
    place_ids = shuffled_ids(places, Random(0))[:sample]
    musicians_of = _musicians_by_track()
    if not place_ids or not musicians_of:
        raise ExpectedError("The report needs published places and music: import some first.")

    figures = {}
    progress.begin("Ranking by each method", len(place_ids) * len(Method))
    for method in Method:
        lists: list[list[int]] = []
        for ids in batches(place_ids, PLACES_AT_ONCE):
            for answer in lists_for(ids, method, list_length, DEFAULT_OPTIONS, approved=False):
                lists.append([r.track.pk for r in answer.results if r.track.pk in musicians_of])
            progress.advance(len(ids))
        found = spread(lists, musicians_of)
        musicians = Musician.objects.in_bulk(found.few_musicians)
        names = [musicians[pk].name for pk in found.few_musicians if pk in musicians]
        figures[method.value] = asdict(found) | {"few_musicians": names}
    OfflineReport.objects.create(
        places=len(place_ids), tracks=len(musicians_of), list_length=list_length, figures=figures
    )
    progress.count("places compared", len(place_ids))


def _musicians_by_track() -> dict[int, frozenset[int]]:
    credited = defaultdict(set)
    for track_id, musician_id in Credit.objects.order_by().values_list("track", "musician"):
        credited[track_id].add(musician_id)
    track_ids = Track.objects.music().order_by().values_list("pk", flat=True)
    return {pk: frozenset(credited.get(pk, ())) for pk in track_ids}
