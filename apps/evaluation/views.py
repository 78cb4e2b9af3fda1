"""The participants' pages."""

from pathlib import PurePath
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.catalog.views import AUDIO_TYPES
from apps.core.exceptions import ExpectedError
from apps.core.sendfile import sendfile
from apps.core.throttles import address_hash_of
from apps.evaluation import enrolment, kinds, steps
from apps.evaluation.forms import ConsentForm, StepForm
from apps.evaluation.kinds.blacklist.questions import PlayForm
from apps.evaluation.models import Hearing
from apps.evaluation.stimuli import playable_tracks
from apps.evaluation.visits import Visit
from apps.game.players import end_invitation

get_or_post = require_http_methods(["GET", "HEAD", "POST"])


@never_cache
@get_or_post
def study(request: HttpRequest, slug: str, step_id: int | None = None) -> HttpResponse:
    """Each step has an address of its own, so Back shows that step, with the answer given."""
    visit = Visit.to(request, slug)
    participant, is_sent = visit.participant, request.method == "POST"
    if not visit.is_running and (is_sent or not (participant and participant.finished_at)):
        return _page(visit, "closed")
    if participant is None:
        return _consent(visit)
    if is_sent:
        refused = steps.submit(participant, request.POST)
        return _step(visit, refused) if refused else redirect(visit.url)
    if visit.is_running and (form := steps.form_of(participant, step_id)) and form.step.ended_at:
        return _step(visit, form)
    end_invitation(request.session)
    if form := steps.current_form(participant):
        return _step(visit, form)
    finished = visit.holder_of(visit.key)
    return _page(visit, "finished", finished=finished) if finished else redirect(visit.url)


@never_cache
@get_or_post
def resume(request: HttpRequest, slug: str) -> HttpResponse:
    """Following a link changes nothing by itself: someone else may be using this browser."""
    visit, key = Visit.to(request, slug), request.GET.get("key", "")
    holder = visit.holder_of(key)
    if holder and (request.method == "POST" or holder == visit.participant):
        return visit.remember(redirect(visit.url), key)
    return _page(visit, "resume", status=200 if holder else 404, holder=holder)


@never_cache
@get_or_post
def withdraw(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit.to(request, slug)
    is_sent = request.method == "POST"
    mark = request.POST.get("mark") if is_sent else request.GET.get("mark", visit.mark)
    if mark != visit.mark:
        return _page(visit, "outdated", status=409)
    if not is_sent:
        return _page(visit, "withdraw") if visit.participant else redirect(visit.url)
    if visit.participant:
        enrolment.erase(visit.participant)
    elif not visit.key:  # Without their cookie, nothing was erased, and no page may say so.
        return redirect(visit.url)
    return visit.forget(render(request, "evaluation/erased.html", {"study": visit.study}))


@require_POST
def leave(request: HttpRequest, slug: str) -> HttpResponse:
    """End a preview, or free a shared computer for the next participant."""
    visit = Visit.to(request, slug)
    if not visit.is_preview:
        is_theirs = request.POST.get("mark") == visit.mark
        return visit.forget(redirect(visit.url)) if is_theirs else redirect(visit.url)
    if visit.participant:
        enrolment.erase(visit.participant)
    return visit.forget(redirect("admin:evaluation_study_change", visit.study.pk))


@require_safe
def audio(request: HttpRequest, slug: str, step_id: int, position: int) -> HttpResponse:
    """Send a track of a step that can be answered, and note when that was first done."""
    visit = Visit.to(request, slug)
    if visit.participant is None or not visit.is_running:
        raise Http404
    form = steps.form_of(visit.participant, step_id)
    if form is None or form.why_final or not form.may_be_shown():
        raise Http404
    hearing = get_object_or_404(form.step.hearings.all(), position=position)
    file = get_object_or_404(playable_tracks(), pk=hearing.track_id).playable_audio
    if hearing.fetched_at is None:
        Hearing.objects.filter(pk=hearing.pk, fetched_at=None).update(fetched_at=timezone.now())
    return sendfile(file, AUDIO_TYPES[PurePath(str(file)).suffix])


@never_cache
@get_or_post
def game(request: HttpRequest, slug: str) -> HttpResponse:
    """Say how much of a game is left to play. Pressing Play posts here, and takes the seat.

    The page names its step, since one that was left open must not act on the next game.
    """
    visit = Visit.to(request, slug)
    form = steps.open_form(visit.participant) if visit.participant else None
    is_shown = form is not None and request.GET.get("step") == str(form.step.pk)
    if not (isinstance(form, PlayForm) and is_shown and visit.is_running):
        return JsonResponse({"reason": _("This game is over. Reload the page.")}, status=409)
    if request.method == "POST":
        form.invite(request)
    return JsonResponse(form.completion())


def _consent(visit: Visit) -> HttpResponse:
    questions, request = kinds.questions_of(visit.study), visit.request
    if visit.study.stimuli.exists() and not questions.playable(visit.study):
        return _page(visit, "closed")
    form, status = ConsentForm(request.POST if "key" in request.POST else None), 200
    if form.is_valid():
        key = form.cleaned_data["key"]
        try:
            enrolment.enrol(visit.study, key, address_hash_of(request), is_preview=visit.is_preview)
            return visit.remember(redirect(visit.url), key)
        except ExpectedError as error:
            form.add_error(None, str(error))
            status = 429
    context = {"form": form, "key": enrolment.new_key(), "instructions": questions.INSTRUCTIONS}
    return _page(visit, "consent", status=status, **context)


def _step(visit: Visit, form: StepForm) -> HttpResponse:
    if form.why_final:
        return _page(visit, "final", reason=form.why_final)
    context: dict[str, Any] = form.context(visit.request)
    context["address"] = visit.url_of("study-step", form.step.pk)
    follows_withdrawal = steps.follows_withdrawal(form.step)
    return _page(visit, form.template, form=form, follows_withdrawal=follows_withdrawal, **context)


def _page(visit: Visit, name: str, status: int = 200, **context: Any) -> HttpResponse:
    context |= {"visit": visit, "study": visit.study}
    return render(visit.request, f"evaluation/{name}.html", context, status=status)
