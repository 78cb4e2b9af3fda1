"""The game deals its own clips, so this kind of study has no stimuli."""

from random import Random

from apps.core.exceptions import ExpectedError
from apps.evaluation.models import Study
from apps.evaluation.stimuli import NOTHING_CLEARED, Drawn
from apps.game import clips
from apps.jobs.progress import Progress

IN_GROUPS = (
    "Partners are human, and those who play together count once in the tests. So the study needs "
    "about eight separate pairs or groups, or more."
)


def draw(study: Study, random: Random, progress: Progress) -> Drawn:
    if not clips.playable_tracks().exists():
        raise ExpectedError(NOTHING_CLEARED)
    return Drawn(notes=[IN_GROUPS])
