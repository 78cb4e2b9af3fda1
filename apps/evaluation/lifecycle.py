"""A study's life: drawn as a draft, frozen as it opens, closed, deleted."""

from random import Random

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import get_random_string

from apps.core.exceptions import ExpectedError
from apps.core.transactions import lock_for_deletion
from apps.evaluation import enrolment, kinds
from apps.evaluation.models import Kind, Stimulus, Study
from apps.evaluation.stimuli import Drawn
from apps.game.models import Lobby, Variant
from apps.jobs.progress import Progress


def freeze(study_id: int, progress: Progress, *, then_open: bool) -> None:
    """Draw a draft's stimuli from the catalogue as it is now. An opened study keeps its own."""
    drafts = Study.objects.filter(pk=study_id, state=Study.State.DRAFT)
    while study := drafts.first():
        design = study.design()
        try:
            drawn = kinds.stimuli_of(study).draw(study, Random(study.seed), progress)
        except ExpectedError:
            drafts.update(frozen_at=None, notes=[])
            raise
        with transaction.atomic():
            study = drafts.select_for_update().first()
            if study and study.design() == design:  # Or it was edited meanwhile: draw again.
                _store(study, drawn)
                progress.count("stimuli drawn", len(drawn.stimuli))
                if then_open:
                    _open(study)
                return


@transaction.atomic
def set_open(study: Study, *, is_open: bool) -> None:
    """Close a study, or open it again with the stimuli that it had."""
    opened = Study.objects.filter(pk=study.pk).exclude(state=Study.State.DRAFT)
    opened.update(state=Study.State.OPEN if is_open else Study.State.CLOSED)
    study.lobbies.update(is_open=is_open)


@transaction.atomic
def delete(study: Study) -> None:
    """Erase its participants first: with the study gone, they could no longer ask for that."""
    lock_for_deletion(Study.objects.filter(pk=study.pk))
    set_open(study, is_open=False)
    for participant in study.participants.all():
        enrolment.erase(participant)
    study.delete()


def _store(study: Study, drawn: Drawn) -> None:
    study.participants.all().delete()  # A draft has only previews.
    study.stimuli.all().delete()
    for stimulus in drawn.stimuli:
        stimulus.study = study
    Stimulus.objects.bulk_create(drawn.stimuli)
    study.frozen, study.notes, study.frozen_at = drawn.shared, drawn.notes, timezone.now()
    study.save(update_fields=["frozen", "notes", "frozen_at"])


def _open(study: Study) -> None:
    study.state = Study.State.OPEN
    study.save(update_fields=["state"])
    if study.kind == Kind.BLACKLIST:
        study.lobbies.set([_new_lobby(study, variant) for variant in Variant])


def _new_lobby(study: Study, variant: Variant) -> Lobby:
    return Lobby.objects.create(
        name=study.title[:100],
        slug=get_random_string(24).lower(),  # Browsers see it, so it does not name the variant.
        variant=variant,
        has_stand_ins=False,
        is_supervised=study.is_supervised,
        is_private=True,
    )
