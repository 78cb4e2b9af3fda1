"""Keeping "suits" and "does not suit"."""

from django.db import transaction
from django.db.models import Count, Q
from django.utils.crypto import salted_hmac

from apps.catalog.models import Place, Track
from apps.recommendations.cards import cards_of
from apps.recommendations.jobs import mark_places
from apps.recommendations.models import Feedback
from apps.recommendations.policy import policy_of
from apps.recommendations.scoring.feedback import shift


def refusal(place: Place, track: Track) -> str | None:
    """Say why no opinion of this track is taken here: nobody can have heard it there."""
    policy = policy_of(place)
    if policy.hold:
        return policy.hold.label
    if policy.refused_among(cards_of([track.pk]).values()):
        return "This track may not play at this place."
    return None


@transaction.atomic
def record(place: Place, track: Track, *, suits: bool, caller: str, listener: str = "") -> Feedback:
    """Keep an answer, in place of this listener's earlier one.

    `caller` is what can be told apart from outside: an API key, or a visitor's address.
    `listener` is the caller's own word for whom it speaks.
    """
    feedback, _ = Feedback.objects.select_for_update().get_or_create(place=place, track=track)
    feedback.opinions.update_or_create(
        caller=caller,
        listener=salted_hmac("listener", listener, algorithm="sha256").hexdigest(),
        defaults={"suits": suits},
    )
    recount(feedback)
    return feedback


def recount(feedback: Feedback) -> None:
    """Work out its figures again from its opinions. The caller holds its lock."""
    by_caller = feedback.opinions.values("caller").annotate(
        yes=Count("pk", filter=Q(suits=True)), no=Count("pk", filter=Q(suits=False))
    )
    votes = list(by_caller.values_list("yes", "no"))
    feedback.suits, feedback.does_not_suit = map(sum, zip(*votes, strict=True))
    before, feedback.shift, feedback.callers = feedback.shift, shift(votes), len(votes)
    feedback.save()
    if feedback.shift != before:
        mark_places([feedback.place_id])
