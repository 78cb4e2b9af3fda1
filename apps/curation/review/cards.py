"""Asking a reviewer about one item at a time, and taking or undoing the answer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.contrib.auth.models import User

from apps.catalog.models import Place, Track
from apps.core.collisions import compare
from apps.core.transactions import CATALOGUE, locked
from apps.curation.history.recorder import recording
from apps.curation.history.reverts import RevertError, revert
from apps.curation.models import Edit, Question, Reason
from apps.curation.review.queue import LOOK_AHEAD, Holds, awaiting_review
from apps.tagging.decisions import decide, verdicts_on
from apps.tagging.models import Prediction, Tag
from apps.tagging.models.evidence import Kind, about
from apps.tagging.profiles import ProfileTag, kind_of, load_profiles, profile_of

HOLDS = Holds("reviewer", duration_s=300)


@dataclass(frozen=True)
class Card:
    """An item, the tags to ask about with their probabilities, and the tags that people gave."""

    item: Place | Track
    asked: list[tuple[Tag, float | None]]
    settled: list[ProfileTag]


def card_of(item: Place | Track) -> Card:
    profile = profile_of(item)
    stored = Prediction.objects.filter(**about(item)).values_list("probabilities", flat=True)
    by_tag = stored.first() or {}
    asked = [(e.tag, by_tag.get(str(e.tag.pk))) for e in profile if e.basis.is_machine]
    asked.sort(key=lambda pair: -(pair[1] or 0))
    return Card(item, asked, [entry for entry in profile if not entry.basis.is_machine])


def next_card(kind: Kind, skipped_ids: Collection[int], reviewer: User) -> Card | None:
    """Deal the first item that no other reviewer has before them."""
    questions = awaiting_review(kind).exclude(**{f"{kind}__in": skipped_ids}).select_related(kind)
    items = [question.item for question in questions[:LOOK_AHEAD]]
    profiles = load_profiles(kind, [item.pk for item in items])
    for item in items:
        is_open = any(entry.basis.is_machine for entry in profiles.of(item.pk))
        if is_open and HOLDS.take(item, reviewer):
            return card_of(item)
    return None


@dataclass(frozen=True)
class Outcome:
    is_complete: bool  # No answer is left to give.
    decided_otherwise: dict[int, bool]  # By tag id: others' decisions, which were kept.


@locked(CATALOGUE)
def answer(item: Place | Track, verdicts: Mapping[int, bool], author: User) -> Outcome:
    """Record the answers as a curator's decisions. A card asks only about undecided tags."""
    stored = verdicts_on(item)
    comparison = compare(seen={}, wanted=verdicts, stored=stored)
    if comparison.changed:
        with recording(type(item), [item.pk], author, Reason.REVIEW):
            item.refresh_from_db(fields=["edited"])
            item.mark_edited(["tags"])
            item.save(update_fields=["edited"])
            accepted = {pk for pk in comparison.changed if verdicts[pk]}
            decide(item, accepted, set(comparison.changed) - accepted)
    if is_complete := not card_of(item).asked:
        Question.objects.filter(**about(item)).delete()
    return Outcome(is_complete, {pk: stored[pk] for pk in comparison.colliding})


def last_answer(kind: Kind, author: User) -> Edit | None:
    answers = Edit.objects.in_force().filter(author=author, reason=Reason.REVIEW, kind=kind)
    return answers.filter(is_passed_over=False).first()


def undo(edit: Edit, author: User) -> Place | Track:
    """Take an answer back, and put its item at the head of the queue.

    Raises RevertError, after which the answer before this one is the last.
    """
    try:
        with locked(CATALOGUE):
            item = revert(edit, author)
            assert isinstance(item, Place | Track)
            head = awaiting_review(kind_of(item)).values_list("priority", flat=True).first() or 0
            Question.objects.update_or_create(**about(item), defaults={"priority": head + 1})
    except RevertError:
        Edit.objects.filter(pk=edit.pk).update(is_passed_over=True)
        raise
    return item
