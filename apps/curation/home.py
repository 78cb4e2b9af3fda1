"""The admin's first page."""

from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.api.models import ApiKey
from apps.catalog.models import Musician, Place, Track
from apps.catalog.policies import MusicPolicy
from apps.curation.attention import counted_concerns
from apps.curation.gaps import widest_gaps
from apps.demo.lifecycle import demo_is_present, remove_demo
from apps.jobs.models import Job, Status
from apps.recommendations.models import Listing
from apps.tagging.models import Decision, Judgement

REMOVING_DEMO = ["catalog.delete_place", "catalog.delete_track", "catalog.delete_musician"]


def dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    user = request.user
    options = (model._meta for model in (Place, Track, Musician, Judgement))
    tiles = [
        {"opts": opts, "count": opts.model._default_manager.count()}
        for opts in options
        if user.has_perm(f"{opts.app_label}.view_{opts.model_name}")
    ]
    concerns = [entry for entry in counted_concerns() if user.has_perm(entry[0].permission)]
    steps = first_steps() if user.has_perms(["catalog.add_place", "catalog.add_track"]) else []
    to_hear = Place.objects.with_policy(MusicPolicy.AUTOMATIC).order_by("pk")[:5]
    return context | {
        "tiles": tiles,
        "concerns": concerns,
        "steps": [] if all(step.is_done for step in steps) else steps,
        "jobs": current_jobs() if user.has_perm("jobs.view_job") else [],
        "places": to_hear if user.has_perm("catalog.view_place") else [],
        "gaps": widest_gaps() if user.has_perm("catalog.view_place") else [],
        "has_demo": demo_is_present(),
        "may_remove_demo": user.has_perms(REMOVING_DEMO),
    }


class Step(NamedTuple):
    title: str
    url_name: str
    is_done: bool


def first_steps() -> list[Step]:
    places, tracks = Place.objects.filter(is_demo=False), Track.objects.filter(is_demo=False)
    decisions = Decision.objects.filter(source=Decision.Source.CURATOR).exclude(track=None)
    return [
        Step("Import your places", "admin:catalog_place_import", places.exists()),
        Step("Upload your music", "admin:catalog_track_add", tracks.exists()),
        Step("Clear its rights", "admin:catalog_track_changelist", tracks.cleared().exists()),
        Step("Review some predicted tags", "review-tracks", decisions.exists()),
        Step(
            "Open a place and approve its list",
            "admin:catalog_place_changelist",
            Listing.objects.exclude(approved_by=None).exists(),
        ),
        Step(
            "Make an API key for your app",
            "admin:api_apikey_add",
            ApiKey.objects.exists(),
        ),
    ]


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
    return render(request, "demo/remove_demo.html", context)
