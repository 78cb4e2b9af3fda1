"""The game deals its own clips, so this kind of study has no stimuli."""

from random import Random

from apps.evaluation.models import Study
from apps.evaluation.stimuli import NOTHING_CLEARED, Drawn
from apps.game import clips
from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress


def draw(study: Study, random: Random, progress: Progress) -> Drawn:
    if not clips.playable_tracks().exists():
        raise ExpectedError(NOTHING_CLEARED)
    return Drawn(notes=["Partners are human, so have participants come in twos or in groups."])
