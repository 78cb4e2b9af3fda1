"""The four kinds of study. Each is a package with the same four modules.

They are imported when needed, so that a participant's page loads no statistics.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from random import Random
from typing import TYPE_CHECKING, Protocol

from apps.evaluation.models import Participant, Step, Stimulus, Study
from apps.jobs.progress import Progress

if TYPE_CHECKING:
    from apps.evaluation.dealing import Deal
    from apps.evaluation.forms import StepForm
    from apps.evaluation.reports.sections import Section
    from apps.evaluation.reports.tidy import Sheet
    from apps.evaluation.stimuli import Drawn


class Drawing(Protocol):
    def draw(self, study: Study, random: Random, progress: Progress) -> "Drawn":
        """Choose the stimuli, or raise `ExpectedError` with what the catalogue lacks."""


class Asking(Protocol):
    INSTRUCTIONS: str
    FORMS: Mapping[str, type["StepForm"]]  # By task.

    def playable(self, study: Study) -> list[Stimulus]:
        """Return the stimuli that may be shown today."""

    def next_deal(
        self, participant: Participant, steps: Sequence[Step], random: Random
    ) -> "Deal | None":
        """Say what follows these steps, or nothing at the end. The caller locks the study."""


class Reporting(Protocol):
    def sections(self, study: Study, query: Mapping[str, str]) -> list["Section"]: ...


class Exporting(Protocol):
    def sheets(self, study: Study) -> list["Sheet"]: ...


def drawing(study: Study) -> Drawing:
    return import_module(f"{__name__}.{study.kind}.drawing")


def asking(study: Study) -> Asking:
    return import_module(f"{__name__}.{study.kind}.asking")


def reporting(study: Study) -> Reporting:
    return import_module(f"{__name__}.{study.kind}.reporting")


def exporting(study: Study) -> Exporting:
    return import_module(f"{__name__}.{study.kind}.exporting")
