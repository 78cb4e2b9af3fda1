"""Doing what an errand asks. Only a worker imports this, and with it the HTTP client."""

from collections.abc import Callable
from contextlib import closing

from django.db import transaction

from apps.catalog.audio.identity import identify, unidentified
from apps.catalog.models import Track
from apps.curation.live import jobs, wikidata
from apps.curation.live.client import Client
from apps.curation.live.dialects import DIALECTS
from apps.curation.live.errors import ServiceError
from apps.curation.live.models import Errand
from apps.curation.live.neighbourhoods import fetch_neighbourhood
from apps.curation.live.places import import_place
from apps.curation.live.recordings import find_recordings, import_recording
from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress


def carry_out(errand: Errand, progress: Progress) -> None:
    """Leaves what it learns on the errand, for the caller to save."""
    with closing(Client(errand.replies)) as client:
        _STEPS[errand.kind](client, errand, progress)
    if errand.place:
        progress.link(f"Live sources for {errand.place}", "live-place", errand.place.pk)
    elif errand.kind == Errand.Kind.SEARCH:
        progress.link("See what it found", "live-candidates", errand.pk)


def _search(client: Client, errand: Errand, progress: Progress) -> None:
    progress.begin("Searching Wikidata")
    errand.results = wikidata.search(client, errand.arguments["name"])
    progress.count("found", len(errand.results))


def _place(client: Client, errand: Errand, progress: Progress) -> None:
    item_id, author_id = errand.arguments["item_id"], errand.arguments.get("author_id")
    errand.place = import_place(client, item_id, errand.place_id, progress, author_id)
    with transaction.atomic():
        errand.results = {"iri": errand.place.iri}
        errand.save(update_fields=["place", "results"])
        jobs.ask(Errand.Kind.NEIGHBOURHOOD, errand.place, service=errand.arguments["service"])


def _neighbourhood(client: Client, errand: Errand, progress: Progress) -> None:
    assert errand.place
    try:
        fetch_neighbourhood(DIALECTS[errand.arguments["service"]](client), errand.place, progress)
    except ServiceError as error:
        raise ExpectedError(f"{error} The graph is as it was.") from error


def _recordings(client: Client, errand: Errand, progress: Progress) -> None:
    assert errand.place
    errand.results = find_recordings(client, errand.place, progress)


def _tracks(client: Client, errand: Errand, progress: Progress) -> None:
    """One recording that fails does not stop the rest, and a pause repeats no download."""
    outcomes = errand.results = errand.results or {}
    offers, author_id = errand.arguments["offers"], errand.arguments.get("author_id")
    identify(unidentified(), progress)
    for offer in progress.over("Downloading", offers):
        if offer["id"] not in outcomes:
            try:
                outcomes[offer["id"]] = import_recording(client, offer, progress, author_id).outcome
            except ServiceError as error:
                progress.error(f"{offer['recording']['file_name']}: {error}")
        progress.count(outcomes.get(offer["id"], "failed"))
    if not outcomes:
        raise ExpectedError("No recording could be imported.")
    names = [offer["recording"]["file_name"] for offer in offers]
    ids = Track.objects.filter(file_name__in=names).values_list("pk", flat=True)
    if listed := ",".join(map(str, ids)):
        progress.link("See the tracks", "admin:catalog_track_changelist", id__in=listed)


_STEPS: dict[str, Callable[[Client, Errand, Progress], None]] = {
    Errand.Kind.SEARCH: _search,
    Errand.Kind.PLACE: _place,
    Errand.Kind.NEIGHBOURHOOD: _neighbourhood,
    Errand.Kind.RECORDINGS: _recordings,
    Errand.Kind.TRACKS: _tracks,
}
