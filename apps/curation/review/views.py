from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.curation.history.reverts import RevertError
from apps.curation.review import cards
from apps.curation.review.queue import MAX_SKIPS_REMEMBERED, MODELS, awaiting_review
from apps.tagging.decisions import in_words
from apps.tagging.models import Tag
from apps.tagging.models.evidence import Kind


class AnswerForm(forms.Form):
    def __init__(self, kind: Kind, data: Any) -> None:
        super().__init__(data)
        self.fields["item"] = forms.ModelChoiceField(MODELS[kind].objects.all())

    def verdicts(self) -> dict[int, bool]:
        said = {pk: self.data.get(f"tag-{pk}") for pk in Tag.objects.values_list("pk", flat=True)}
        return {pk: word == "yes" for pk, word in said.items() if word in ("yes", "no")}


def may_review(request: HttpRequest, kind: Kind) -> bool:
    user = request.user
    return user.has_perm("tagging.change_decision") and any(
        user.has_perm(f"catalog.{action}_{kind}") for action in ("view", "change")
    )


@require_http_methods(["GET", "HEAD", "POST"])
def review(request: HttpRequest, kind: Kind) -> HttpResponse:
    if not may_review(request, kind):
        raise PermissionDenied
    user, key = cast(User, request.user), f"reviews of {kind}s skipped"
    skipped_ids = request.session.get(key, [])
    if request.method == "POST":
        request.session[key] = _act(request, kind, user, skipped_ids)[-MAX_SKIPS_REMEMBERED:]
        return redirect(request.path)
    context = {
        **admin.site.each_context(request),
        "title": f"Review {kind}s",
        "kind": kind,
        "card": cards.next_card(kind, skipped_ids, user),
        "waiting": awaiting_review(kind).count(),
        "has_skipped": bool(skipped_ids),
        "last_answer": cards.last_answer(kind, user),
    }
    return render(request, "curation/review.html", context)


def _act(request: HttpRequest, kind: Kind, user: User, skipped_ids: list[int]) -> list[int]:
    """Do what the button asks, and return the ids of the items to pass over from now on."""
    action = request.POST.get("action")
    if action == "restart":
        return []
    if action == "undo":
        edit = cards.last_answer(kind, user)
        # The page names the answer, so that a double click takes back only one.
        if edit is None or str(edit.pk) != request.POST.get("edit"):
            return skipped_ids
        try:
            item = cards.undo(edit, user)
        except RevertError as error:
            messages.error(request, str(error))
            return skipped_ids
        return [pk for pk in skipped_ids if pk != item.pk]

    form = AnswerForm(kind, request.POST)
    if not form.is_valid():
        messages.warning(request, f"That {kind} was deleted while you were reviewing it.")
        return skipped_ids
    item = form.cleaned_data["item"]
    outcome = cards.answer(item, form.verdicts() if action == "save" else {}, user)
    cards.HOLDS.put_back(item, user)
    if outcome.decided_otherwise:
        messages.warning(
            request,
            f"Someone else decided on “{item}” while you had it open, and their word stands: "
            f"{in_words(outcome.decided_otherwise)}. Your other answers are saved.",
        )
    return skipped_ids if outcome.is_complete else [*skipped_ids, item.pk]
