"""The admin's first page."""

from typing import Any, NamedTuple, cast

from django.dispatch import Signal
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.catalog.models import Musician, Place, Track
from apps.catalog.policies import MusicPolicy
from apps.core.models import SiteIdentity
from apps.curation.attention import counted_concerns, widest_gaps
from apps.jobs.models import Job, Status
from apps.knowledge.models import Source
from apps.recommendations.models import Listing
from apps.tagging.models import Decision, Judgement

# Apps that build on this one add to the page by receiving these in their `admin` modules.
collect_steps = Signal()  # A receiver returns a `Step`.
collect_banners = Signal()  # It is given the `request`, and returns HTML or "".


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
        "banners": [html for _, html in collect_banners.send(None, request=request)],
    }


class Step(NamedTuple):
    title: str
    url_name: str
    is_done: bool


def first_steps() -> list[Step]:
    places, tracks = Place.objects.filter(is_demo=False), Track.objects.filter(is_demo=False)
    decisions = Decision.objects.filter(source=Decision.Source.CURATOR).exclude(track=None)
    # The demo brings one of its own.
    own_graphs = Source.objects.live().count() - Place.objects.filter(is_demo=True).exists()
    return [
        Step("Import your places", "admin:catalog_place_import", places.exists()),
        Step("Upload your music", "admin:catalog_track_add", tracks.exists()),
        Step("Clear its rights", "admin:catalog_track_changelist", tracks.cleared().exists()),
        Step("Fetch facts about both", "live-facts", own_graphs > 0),
        Step("Review some predicted tags", "review-tracks", decisions.exists()),
        Step(
            "Open a place and approve its list",
            "admin:catalog_place_changelist",
            Listing.objects.exclude(approved_by=None).exists(),
        ),
        Step(
            "Give the site your name, colour and legal links",
            "admin:core_siteidentity_changelist",
            SiteIdentity.objects.exists(),
        ),
        *(cast(Step, step) for _, step in collect_steps.send(None)),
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
