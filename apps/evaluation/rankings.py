from apps.jobs.progress import Progress
from apps.jobs.runner import run_here
from apps.recommendations.jobs import rank
from apps.recommendations.models import StaleMark


def bring_up_to_date(progress: Progress) -> None:
    """Take up the changes that wait for a refresh, so that all methods see one catalogue."""
    if StaleMark.objects.exists():
        progress.begin("Bringing the rankings up to date")
        run_here(rank, Progress(), refresh=True)
