"""The admin's pages for live sources. They start fetches and show them, and never wait for one."""

from typing import Any, NamedTuple

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.db.models import Count, F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.catalog import licences
from apps.catalog.models import Picture, Place, Track
from apps.imports.models import ImportedPicture
from apps.jobs.models import Job
from apps.knowledge.models import Link, Outcome, Source, Subject
from apps.sources import jobs
from apps.sources.exceptions import NO_CONTACT
from apps.sources.file_pages import is_public_domain
from apps.sources.forms import SERVICES, ContactForm, OffersForm, PickForm, SearchForm, ServiceForm
from apps.sources.models import CATALOGUE_SOURCE, Contact, Fetch

Kind = Fetch.Kind

VIEWING = ["catalog.view_place"]
FETCHING = [*VIEWING, "knowledge.add_source"]
ADDING_PLACES = [*FETCHING, "catalog.add_place", "catalog.change_place"]
ADDING_TRACKS = [*VIEWING, "catalog.add_track", "catalog.change_track", "catalog.add_musician"]
TALLIED = {
    Subject.MUSICIAN: "Musicians",
    Subject.PLACE: "Places",
    Subject.CITY: "Places’ cities",
}


class Watched(NamedTuple):
    fetch: Fetch
    job: Job | None


@permission_required(FETCHING, raise_exception=True)
def facts(request: HttpRequest) -> HttpResponse:
    """The one button that fetches the facts of the whole catalogue."""
    form, is_asked = _contact_form(request)
    if is_asked:
        if not jobs.ask_for_facts(afresh="afresh" in request.POST):
            messages.info(request, "The facts are already being fetched.")
        return redirect("live-facts")

    job = Job.objects.filter(kind=jobs.fetch_facts.name).first()
    if "HX-Request" in request.headers and (job is None or job.is_finished):
        return HttpResponse(headers={"HX-Refresh": "true"})
    source = Source.objects.live().filter(name=CATALOGUE_SOURCE).first()
    tallies = _tallies() if job is None or job.is_finished else []
    return _page(request, "facts", "Fetch facts", form=form, job=job, source=source, rows=tallies)


@permission_required([*VIEWING, "catalog.add_picture"], raise_exception=True)
def pictures(request: HttpRequest) -> HttpResponse:
    form, is_asked = _contact_form(request)
    if is_asked:
        if not jobs.ask_for_pictures(from_graph="sheets_only" not in request.POST):
            messages.info(request, "The pictures are already being fetched.")
        return redirect("live-pictures")

    job = Job.objects.filter(kind=jobs.fetch_pictures.name).first()
    if "HX-Request" in request.headers and (job is None or job.is_finished):
        return HttpResponse(headers={"HX-Refresh": "true"})
    failed = ImportedPicture.objects.filter(status=ImportedPicture.Status.FAILED)
    context = {
        "places": Place.objects.count(),
        "pictured": Picture.objects.order_by().values("place").distinct().count(),
        "waiting": ImportedPicture.objects.filter(status=ImportedPicture.Status.WAITING).count(),
        "failed": Paginator(failed.select_related("place"), 50).get_page(request.GET.get("page")),
    }
    return _page(request, "pictures", "Fetch pictures", form=form, job=job, **context)


@permission_required(ADDING_PLACES, raise_exception=True)
def search(request: HttpRequest, place_id: int | None = None) -> HttpResponse:
    """Search for a new place, or for the item that fills in this one."""
    place = get_object_or_404(Place, pk=place_id) if place_id else None
    form = SearchForm(request.POST or None, initial={"name": place.name if place else ""})
    if form.is_valid():
        return redirect("live-candidates", jobs.ask(Kind.SEARCH, place, **form.cleaned_data).pk)
    return _page(request, "search", "Find on Wikidata", form=form, place=place)


@permission_required(ADDING_PLACES, raise_exception=True)
def candidates(request: HttpRequest, fetch_id: int) -> HttpResponse:
    fetch = get_object_or_404(_fetches(), pk=fetch_id, kind=Kind.SEARCH)
    if request.method == "POST" and _is_valid(request, pick := PickForm(request.POST)):
        picked = jobs.ask(Kind.PLACE, fetch.place, author_id=request.user.pk, **pick.cleaned_data)
        return redirect("live-picked", picked.pk)
    return _page(
        request,
        "search",
        "Find on Wikidata",
        form=SearchForm(initial=fetch.arguments),
        place=fetch.place,
        search=_watch(fetch),
    )


@permission_required(ADDING_PLACES, raise_exception=True)
def picked(request: HttpRequest, fetch_id: int) -> HttpResponse:
    watched = _watch(get_object_or_404(_fetches(), pk=fetch_id, kind=Kind.PLACE))
    if watched.fetch.results:
        return redirect("live-place", watched.fetch.place_id)
    return _page(request, "picked", "Find on Wikidata", watched=watched)


@permission_required(VIEWING, raise_exception=True)
def place_page(request: HttpRequest, place_id: int) -> HttpResponse:
    place = get_object_or_404(Place, pk=place_id)
    fetches = _fetches().filter(place=place)
    latest = {
        kind.value: _watch(fetch)
        for kind in (Kind.PLACE, Kind.NEIGHBOURHOOD, Kind.RECORDINGS, Kind.TRACKS)
        if (fetch := fetches.filter(kind=kind).first())
    }
    offers = _offers(place)
    names = [offer["recording"]["file_name"] for offer in offers or ()]
    tracks = dict(Track.objects.filter(file_name__in=names).values_list("file_name", "pk"))
    for offer in offers or ():
        recording = offer["recording"]
        offer["track_id"] = tracks.get(recording["file_name"])
        offer["is_work_only"] = is_public_domain(recording["licence"])
        offer["is_open"] = licences.is_open(recording["licence"])
    return _page(
        request,
        "place",
        f"Live sources for {place}",
        place=place,
        latest=latest,
        offers=offers,
        may_search=request.user.has_perms(ADDING_PLACES),
        may_fetch=request.user.has_perms(FETCHING),
        may_import=request.user.has_perms(ADDING_TRACKS),
    )


@require_POST
@permission_required(FETCHING, raise_exception=True)
def fetch_neighbourhood(request: HttpRequest, place_id: int) -> HttpResponse:
    place = get_object_or_404(Place, pk=place_id)
    if _is_valid(request, form := ServiceForm(request.POST)):
        jobs.ask(Kind.NEIGHBOURHOOD, place, **form.cleaned_data)
    return redirect("live-place", place.pk)


@require_POST
@permission_required(ADDING_TRACKS, raise_exception=True)
def find_recordings(request: HttpRequest, place_id: int) -> HttpResponse:
    jobs.ask(Kind.RECORDINGS, get_object_or_404(Place, pk=place_id))
    return redirect("live-place", place_id)


@require_POST
@permission_required(ADDING_TRACKS, raise_exception=True)
def import_recordings(request: HttpRequest, place_id: int) -> HttpResponse:
    place = get_object_or_404(Place, pk=place_id)
    if _is_valid(request, form := OffersForm(request.POST, _offers(place) or [])):
        jobs.ask(Kind.TRACKS, place, author_id=request.user.pk, **form.cleaned_data)
    return redirect("live-place", place.pk)


@permission_required(VIEWING, raise_exception=True)
def status(request: HttpRequest, fetch_id: int) -> HttpResponse:
    """Polled while a fetch is under way. Once it is over, the page reloads with its results."""
    fetch = _fetches().filter(pk=fetch_id).first()
    if fetch and (watched := _watch(fetch)).job and not watched.job.is_finished:
        return render(request, "sources/status.html", {"watched": watched})
    return HttpResponse(headers={"HX-Refresh": "true"})


def _contact_form(request: HttpRequest) -> tuple[ContactForm | None, bool]:
    """Return the form, unless the operator set the contact, and whether a fetch may start now."""
    is_posted = request.method == "POST"
    if settings.CONTACT:
        return None, is_posted
    form = ContactForm(request.POST if is_posted else None, initial={"address": Contact.current()})
    if form.is_valid():
        Contact.objects.update_or_create(pk=1, defaults=form.cleaned_data)
    return form, form.is_valid()


def _tallies() -> list[dict[str, Any]]:
    """Count the linked, the doubtful and the absent of each subject."""
    linked = ~Q(outcome__in=[Outcome.REVIEW, Outcome.ABSENT]) & ~Q(decision=Link.NONE)
    counted = (
        Link.objects.exclude(name="")
        .order_by("subject")
        .values("subject")
        .annotate(
            total=Count("pk"),
            linked=Count("pk", filter=linked),
            doubtful=Count("pk", filter=Q(outcome=Outcome.REVIEW)),
        )
        .annotate(absent=F("total") - F("linked") - F("doubtful"))
    )
    rows = {row["subject"]: row for row in counted}
    return [{**rows[one], "title": title} for one, title in TALLIED.items() if one in rows]


def _fetches() -> QuerySet[Fetch]:
    return Fetch.objects.defer("replies")


def _watch(fetch: Fetch) -> Watched:
    job = jobs.job_of(fetch)
    # Read after the job, so that a finished job is never shown without its results.
    fetch.refresh_from_db(fields=["results", "place"])
    return Watched(fetch, job)


def _offers(place: Place) -> list[dict[str, Any]] | None:
    """Return what the last search to succeed found."""
    found = Fetch.objects.filter(place=place, kind=Kind.RECORDINGS, results__isnull=False)
    return found.values_list("results", flat=True).first()


def _is_valid(request: HttpRequest, form: forms.Form) -> bool:
    for errors in form.errors.values():
        messages.error(request, str(errors[0]))
    return form.is_valid()


def _page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    context |= {
        "title": title,
        "services": SERVICES,
        "no_contact": "" if Contact.current() else NO_CONTACT,
    }
    return render(request, f"sources/{template}.html", admin.site.each_context(request) | context)
