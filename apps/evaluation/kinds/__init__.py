"""The four kinds of study. Each is a package with the same three modules.

They are imported when needed, so that a participant's page loads no statistics.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from random import Random
from typing import TYPE_CHECKING, Protocol

from django.utils.functional import Promise

from apps.evaluation.models import Participant, Step, Stimulus, Study
from apps.evaluation.models.studies import Kind
from apps.jobs.progress import Progress

if TYPE_CHECKING:
    from apps.evaluation.allocation import Deal
    from apps.evaluation.forms import StepForm
    from apps.evaluation.reports.sections import Section
    from apps.evaluation.reports.tidy import Sheet
    from apps.evaluation.stimuli import Drawn


class Stimuli(Protocol):
    def draw(self, study: Study, random: Random, progress: Progress) -> "Drawn":
        """Choose the stimuli, or raise `ExpectedError` with what the catalogue lacks."""


class Questions(Protocol):
    INSTRUCTIONS: Promise
    FORMS: Mapping[str, type["StepForm"]]  # By task.

    def playable(self, study: Study) -> list[Stimulus]:
        """Return the stimuli that may be shown today."""

    def next_deal(
        self, participant: Participant, steps: Sequence[Step], random: Random
    ) -> "Deal | None":
        """Say what follows these steps, or nothing at the end. The caller locks the study."""


class Results(Protocol):
    def sections(self, study: Study, query: Mapping[str, str]) -> list["Section"]: ...

    def sheets(self, study: Study) -> list["Sheet"]: ...


def stimuli_of(study: Study) -> Stimuli:
    return import_module(f"{_package(study)}.stimuli")


def questions_of(study: Study) -> Questions:
    return import_module(f"{_package(study)}.questions")


def results_of(study: Study) -> Results:
    return import_module(f"{_package(study)}.results")


def _package(study: Study) -> str:
    return f"{__name__}.{'place_fit' if study.kind == Kind.SUITING else study.kind}"
