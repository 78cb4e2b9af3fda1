"""The studies' jobs. Each imports its work when it runs."""

from apps.jobs.kinds import job
from apps.jobs.models import Job, Queue
from apps.jobs.progress import Progress


@job("draw_stimuli", "Draw a study’s stimuli", Queue.RANKING)
def draw_stimuli(progress: Progress, *, study_id: int, then_open: bool) -> None:
    from apps.evaluation.lifecycle import freeze

    freeze(study_id, progress, then_open=then_open)
    progress.link("Open the study", "admin:evaluation_study_change", study_id)


def last_drawing(study_id: int) -> Job | None:
    return Job.objects.filter(kind=draw_stimuli.name, arguments__study_id=study_id).first()


# It ranks every place six times over, which must not hold up a curator's edit.
@job("compare_methods", "Compare the methods offline", Queue.ANALYSIS)
def compare_methods(progress: Progress, *, list_length: int, sample: int | None = None) -> None:
    from apps.evaluation.offline import measure

    measure(progress, list_length, sample)
    progress.link("See the comparison", "admin:evaluation_offlinereport_changelist")
