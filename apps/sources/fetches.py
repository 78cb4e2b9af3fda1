"""Doing what a fetch asks. Only a worker imports this, and with it the HTTP client."""

from collections.abc import Callable
from contextlib import closing

from apps.catalog.audio.identity import identify, unidentified
from apps.catalog.models import Track
from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.sources import wikidata
from apps.sources.client import Client
from apps.sources.dialects import DIALECTS
from apps.sources.exceptions import ServiceError
from apps.sources.models import Fetch
from apps.sources.neighbourhoods import fetch_neighbourhood
from apps.sources.places import import_place
from apps.sources.recordings import find_recordings, import_recording


def carry_out(fetch: Fetch, progress: Progress) -> None:
    """Leaves what it learns on the fetch, for the caller to save."""
    with closing(Client(fetch.replies)) as client:
        _STEPS[fetch.kind](client, fetch, progress)
    if fetch.place:
        progress.link(f"Live sources for {fetch.place}", "live-place", fetch.place.pk)
    elif fetch.kind == Fetch.Kind.SEARCH:
        progress.link("See what it found", "live-candidates", fetch.pk)


def _search(client: Client, fetch: Fetch, progress: Progress) -> None:
    progress.begin("Searching Wikidata")
    fetch.results = wikidata.search(client, fetch.arguments["name"])
    progress.count("found", len(fetch.results))


def _place(client: Client, fetch: Fetch, progress: Progress) -> None:
    item_id, author_id = fetch.arguments["item_id"], fetch.arguments.get("author_id")
    fetch.place = import_place(client, item_id, fetch.place_id, progress, author_id)
    fetch.results = {"iri": fetch.place.iri}


def _neighbourhood(client: Client, fetch: Fetch, progress: Progress) -> None:
    assert fetch.place
    try:
        fetch_neighbourhood(DIALECTS[fetch.arguments["service"]](client), fetch.place, progress)
    except ServiceError as error:
        raise ExpectedError(f"{error} The graph is as it was.") from error


def _recordings(client: Client, fetch: Fetch, progress: Progress) -> None:
    assert fetch.place
    fetch.results = find_recordings(client, fetch.place, progress)


def _tracks(client: Client, fetch: Fetch, progress: Progress) -> None:
    """One recording that fails does not stop the rest, and a pause repeats no download."""
    outcomes = fetch.results = fetch.results or {}
    offers, author_id = fetch.arguments["offers"], fetch.arguments.get("author_id")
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


_STEPS: dict[str, Callable[[Client, Fetch, Progress], None]] = {
    Fetch.Kind.SEARCH: _search,
    Fetch.Kind.PLACE: _place,
    Fetch.Kind.NEIGHBOURHOOD: _neighbourhood,
    Fetch.Kind.RECORDINGS: _recordings,
    Fetch.Kind.TRACKS: _tracks,
}
