from typing import Any, cast
from uuid import uuid4

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from apps.catalog.models import Place, Track
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.exceptions import ExpectedError
from apps.curation.admin.listings import MAY_APPROVE, describe, read_ids, titles_of
from apps.curation.history.reverts import revert
from apps.curation.jobs.place_edits import last_edit_id
from apps.curation.models import Edit
from apps.curation.review import approvals
from apps.curation.review.queue import MAX_SKIPS_REMEMBERED
from apps.recommendations.models import Listing
from apps.recommendations.results import latest

# In the session: the places to pass over, and the steps that can be undone.
SKIPPED, STEPS = "lists skipped", "steps among lists"
MAX_STEPS_REMEMBERED = 100
DECISIONS: dict[str, tuple[dict[str, str], str]] = {
    "silence": ({"music_policy": MusicPolicy.SILENCE}, "“{}” is kept in silence."),
    "ordinary": ({"sensitivity": Sensitivity.NONE}, "“{}” is not a place of remembrance."),
}


class StepForm(forms.Form):
    place = forms.ModelChoiceField(Place.objects.all())
    since = forms.IntegerField(min_value=0, max_value=2**62)
    shown = forms.CharField(required=False)
    ban = forms.ModelChoiceField(Track.objects.all(), required=False)
    action = forms.ChoiceField(
        choices=[(name, name) for name in ["approve", "skip", *DECISIONS]], required=False
    )


@require_http_methods(["GET", "HEAD", "POST"])
@permission_required([MAY_APPROVE, "catalog.view_place"], raise_exception=True)
def review_lists(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        open_id = _act(request)
        return redirect(reverse("review-lists", query={"place": open_id} if open_id else None))
    since_id, skipped_ids = last_edit_id(), request.session.get(SKIPPED, [])
    open_id = next(iter(read_ids(request.GET.get("place", ""))), None)
    place = approvals.next_place(cast(User, request.user), skipped_ids, open_id)
    context = {
        **admin.site.each_context(request),
        "title": "Approve lists",
        "since_id": since_id,
        "waiting": approvals.awaiting_listening().count(),
        "has_skipped": bool(skipped_ids),
        "last_step": next(reversed(request.session.get(STEPS, [])), None),
    }
    return render(request, "curation/review_lists.html", context | (_card(place) if place else {}))


def _card(place: Place) -> dict[str, Any]:
    answer = latest(place, limit=Listing.LENGTH)
    shown_ids = [result.track.pk for result in answer.results]
    card = {"place": place, "answer": answer, "shown_ids": shown_ids}
    if listing := Listing.objects.filter(place=place).exclude(approved_at=None).first():
        old = listing.served_ids
        card["change"] = describe(old, shown_ids, titles_of(old + shown_ids))
        card["new_ids"] = set(shown_ids).difference(old)
    return card


def _act(request: HttpRequest) -> int | None:
    """Do what the button asks, and return the id of the place to stay with, if any."""
    if request.POST.get("action") == "restart":
        request.session[SKIPPED] = []
        return None
    if request.POST.get("action") == "undo":
        return _undo(request)
    form = StepForm(request.POST)
    if not form.is_valid():
        messages.warning(request, "That place or track was deleted while you were listening.")
        return None
    place = form.cleaned_data["place"]
    try:
        _take_step(request, **form.cleaned_data)
    except ExpectedError as error:
        messages.warning(request, str(error))
        return int(place.pk)
    if form.cleaned_data["ban"]:
        return int(place.pk)
    approvals.HOLDS.put_back(place, cast(User, request.user))
    return None


def _take_step(
    request: HttpRequest, place: Place, since: int, shown: str, ban: Track | None, action: str
) -> None:
    curator, batch = cast(User, request.user), uuid4()
    if ban:
        _require(curator, "recommendations.add_rule")
        approvals.ban(place, ban, curator, batch)
        text = f"“{ban}” is banned at “{place}”."
    elif action == "approve":
        approvals.approve(place, read_ids(shown), curator, since, batch)
        text = f"The list of “{place}” is approved."
    elif action in DECISIONS:
        _require(curator, "catalog.change_place")
        values, sentence = DECISIONS[action]
        approvals.decide(place, values, curator, since, batch)
        text = sentence.format(place)
    else:
        _append(request, SKIPPED, place.pk, MAX_SKIPS_REMEMBERED)
        return
    if edit := Edit.objects.filter(batch=batch).first():
        step = {"edit": edit.pk, "place": place.pk, "text": text}
        _append(request, STEPS, step, MAX_STEPS_REMEMBERED)


def _undo(request: HttpRequest) -> int | None:
    """The page names the step, so that a double click takes back only one."""
    steps = request.session.get(STEPS, [])
    if not steps or str(steps[-1]["edit"]) != request.POST.get("edit"):
        return None
    *request.session[STEPS], step = steps
    try:
        for edit in Edit.objects.filter(pk=step["edit"]):
            revert(edit, request.user)
    except ExpectedError as error:
        messages.error(request, str(error))
    return int(step["place"])


def _append(request: HttpRequest, key: str, value: Any, most: int) -> None:
    request.session[key] = [*request.session.get(key, []), value][-most:]


def _require(user: User, permission: str) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied
