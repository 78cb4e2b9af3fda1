"""The admin's first page."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.catalog.models import Musician, Place, Track
from apps.curation.demo.lifecycle import demo_is_present, remove_demo
from apps.jobs.models import Job, Status
from apps.tagging.models import Judgement

REMOVING_DEMO = ["catalog.delete_place", "catalog.delete_track", "catalog.delete_musician"]


def dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    user = request.user
    options = (model._meta for model in (Place, Track, Musician, Judgement))
    tiles = [
        {"opts": opts, "count": opts.model._default_manager.count()}
        for opts in options
        if user.has_perm(f"{opts.app_label}.view_{opts.model_name}")
    ]
    may_see_jobs, may_see_places = map(user.has_perm, ["jobs.view_job", "catalog.view_place"])
    return context | {
        "tiles": tiles,
        "jobs": current_jobs() if may_see_jobs else [],
        "places": Place.objects.order_by("pk")[:8] if may_see_places else [],
        "has_demo": demo_is_present(),
        "may_remove_demo": user.has_perms(REMOVING_DEMO),
    }


def current_jobs() -> list[Job]:
    """Return the jobs under way, and each kind whose latest run went wrong."""
    latest: dict[str, Job] = {}
    for job in Job.objects.defer("notes", "errors")[:100]:
        if job.kind not in latest or job.status == Status.RUNNING:
            latest[job.kind] = job
    return [job for job in latest.values() if job.status != Status.SUCCEEDED]


def status(request: HttpRequest) -> HttpResponse:
    return render(request, "curation/status.html", dashboard(request, {}))


@permission_required(REMOVING_DEMO, raise_exception=True)
def remove_demo_view(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        outcome = ", ".join(f"{number} {what}" for what, number in remove_demo().items() if number)
        messages.success(request, f"The demo is gone: {outcome or 'nothing was left'}.")
        return redirect("admin:index")
    context = {**admin.site.each_context(request), "title": "Remove the demo"}
    return render(request, "curation/remove_demo.html", context)
