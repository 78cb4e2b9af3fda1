from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress


@job("Suggest tags for places", Queue.ANALYSIS)
def suggest_place_tags(progress: Progress) -> None:
    # Every process imports this module, and only the one that runs the job needs the mathematics.
    from apps.tagging.places.predictions import refresh_predictions

    refresh_predictions(progress)
