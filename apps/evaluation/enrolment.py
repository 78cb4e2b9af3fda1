"""Becoming a participant, being known again, and being erased."""

import hashlib
import secrets

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from apps.core.exceptions import ExpectedError
from apps.core.throttles import PARTY, count_call
from apps.evaluation.models import Participant, Study
from apps.game.models import Player
from apps.tagging.models import Judgement

MAX_ENROLMENTS_PER_HOUR = 3 * PARTY  # From one address, in one study.
KEY_PATTERN = r"\A[0-9a-f]{40}\Z"


def new_key() -> str:
    return secrets.token_hex(20)


def participant_with(study: Study, key: str) -> Participant | None:
    return study.participants.filter(key_hash=_hashed(key)).first() if key else None


def enrol(study: Study, key: str, address_hash: str, *, is_preview: bool) -> Participant:
    """Record a consent. The key comes with the form, so sending that twice enrols one person."""
    if participant := participant_with(study, key):
        return participant
    if count_call(f"study:{study.pk}:{address_hash}", MAX_ENROLMENTS_PER_HOUR, 3600):
        raise ExpectedError(
            _("Too many people have joined from your network. Come back in an hour.")
        )
    defaults = {"address_hash": "" if study.is_supervised else address_hash}
    return study.participants.get_or_create(
        key_hash=_hashed(key), defaults=defaults | {"is_preview": is_preview}
    )[0]


def lock(participant: Participant) -> Participant | None:
    """Take the study's lock, under which steps are dealt and answered and people are erased.

    Return the participant as they are now, unless they are gone.
    """
    study = Study.objects.select_for_update(no_key=True).filter(pk=participant.study_id).first()
    return study.participants.filter(pk=participant.pk).first() if study else None


@transaction.atomic
def erase(participant: Participant) -> None:
    """Delete a participant's answers, their votes for tags and their words in the game."""
    from apps.game import moderation  # Here, to keep the game's engine out of start-up.

    if (found := lock(participant)) is None:
        return
    Judgement.objects.filter(source=Judgement.Source.STUDY, tagger=found.tagger).delete()
    if not found.is_preview:
        Study.objects.filter(pk=found.study_id).update(erased=F("erased") + 1)
    for player in Player.objects.filter(pk=found.player_id or 0):
        moderation.erase(player)
    found.delete()


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
