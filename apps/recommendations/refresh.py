"""Taking changes to the tracks and the graph into the library, and marking the lists they touch."""

from collections.abc import Collection, Iterable
from itertools import compress

from django.db import transaction

from apps.catalog.models import Credit, Place
from apps.core.array_tables import to_arrays
from apps.core.batch_work import collection_paused, on_one_core
from apps.core.bulk import insert_rows
from apps.core.lookups import Among
from apps.core.versioned_cache import renew
from apps.jobs.progress import Progress
from apps.knowledge.links import link_catalogue, link_musicians
from apps.recommendations.cutoffs import Cutoffs, changed_tracks
from apps.recommendations.library import is_large, shared_tracks
from apps.recommendations.models import Feedback, Ranking, StaleMark
from apps.recommendations.tracks import Tracks

MOST_READ_SINGLY = 5000  # Past so many changed tracks, all are read.


@on_one_core()
def refresh_library(progress: Progress) -> None:
    """Turn the marks that name no place into marks of places. One job at a time calls this."""
    marks = dict(StaleMark.objects.filter(place_id=None).values_list("pk", "track_id"))
    stored = shared_tracks.published()
    if not marks and (stored or not is_large()):
        return
    # If this is cut short once the arrays are replaced, nobody knows how the tracks were before.
    guard = StaleMark.objects.create()
    track_ids = {pk for pk in marks.values() if pk}
    is_few = None not in marks.values() and len(track_ids) <= MOST_READ_SINGLY
    if stored and is_few:
        place_ids = _update(shared_tracks.load(stored), track_ids, progress)
    else:
        link_catalogue(progress)
        shared_tracks.replace(to_arrays(Tracks.read(progress=progress)) if is_large() else None)
        renew("ranked places")
        place_ids = None
    # Town by town, as a town's places share much of the work.
    if place_ids is None:
        place_ids = Place.objects.order_by("country", "city", "pk").values_list("pk", flat=True)
    fresh = [(pk, False) for pk in place_ids]
    with transaction.atomic():
        insert_rows(StaleMark, ["place_id", "is_edit"], fresh)
        StaleMark.objects.filter(Among("pk", [guard.pk, *marks])).delete()


@collection_paused()
def _update(before: Tracks, track_ids: set[int], progress: Progress) -> Iterable[int] | None:
    """Store the library with these tracks as they are now. Return the places to rank, or None."""
    credited = Credit.objects.filter(Among("track", track_ids)).values_list("musician", flat=True)
    musician_ids = before.musician_ids_on(track_ids).union(credited)
    link_musicians(progress, musician_ids)
    after = before.updated(track_ids, musician_ids)
    shared_tracks.replace(to_arrays(after))
    if (changed := changed_tracks(before, after, track_ids, musician_ids)) is None:
        return None
    return _touched(before, after, changed, musician_ids)


def _touched(
    before: Tracks, after: Tracks, track_ids: Collection[int], musician_ids: Collection[int]
) -> set[int]:
    # First, because a marked place may be being ranked from the arrays that were just replaced.
    marked = StaleMark.objects.exclude(place_id=None).values_list("place_id", flat=True)
    place_ids = set(filter(None, marked))
    shifted = Feedback.objects.filter(Among("track", track_ids)).exclude(shift=0)
    place_ids.update(shifted.values_list("place", flat=True))
    stored = dict(Ranking.objects.values_list("place", "cutoff"))
    place_ids.update(pk for pk, cutoff in stored.items() if not cutoff)  # Ranked by 0.2.0.
    if cutoffs := {pk: bytes(cutoff) for pk, cutoff in stored.items() if pk not in place_ids}:
        touched = Cutoffs(cutoffs.values()).touched(before, after, track_ids, musician_ids)
        place_ids.update(compress(cutoffs, touched.tolist()))
    return place_ids
