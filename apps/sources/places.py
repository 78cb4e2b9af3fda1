"""Filling in a place from a Wikidata item."""

from typing import Any

from apps.catalog.models import Place
from apps.catalog.queries import place_by_id
from apps.core.exceptions import ExpectedError
from apps.core.names import resemble, tidy
from apps.curation.history.imports import importing
from apps.imports.changes import Change
from apps.imports.places.identity import SPOT_M, TOWN_M, Verdict, identify_one
from apps.imports.places.likeness import Sketch, signature
from apps.imports.places.matches import news_of
from apps.jobs.progress import Progress
from apps.knowledge.graph.atlas import Level
from apps.knowledge.rdf.iris import key_of
from apps.sources.client import Client
from apps.sources.dialects import Wikidata
from apps.sources.neighbourhoods import Neighbourhood
from apps.sources.wikidata import Item, fetch_item


def import_place(
    client: Client, item_id: str, place_id: int | None, progress: Progress, author_id: int | None
) -> Place:
    """Fill in this place, or else the one that the item stands for, keeping a curator's edits."""
    progress.begin("Asking Wikidata about the place")
    item = fetch_item(client, item_id)
    values = _values(item, Neighbourhood(Wikidata(client), item.iri))
    row = Place(**values)
    row.imported_as = signature(row)
    with importing(f"{row}, from Wikidata", progress, author_id) as watch:
        keys, place = {key_of(item_id), key_of(item.iri)}, row
        if place_id:
            place = _chosen(place_id, keys)
        elif known := _found(row, keys, progress):
            place, values = known.place, news_of(values, known) if known.is_merged else values
        # Picking an item is the curator's latest word on the IRI.
        place.edited = [name for name in place.edited if name != "iri"]
        change = Change(1, place, overwrite=False)
        change.merge(values)
        place.imported_as = place.imported_as or row.imported_as
        if not change.is_new:
            watch(place)
        place.save()
    progress.count(change.outcome)
    if change.kept:
        progress.note(f"A curator's edits were kept: {', '.join(change.kept)}.")
    return place


def _values(item: Item, around: Neighbourhood) -> dict[str, Any]:
    """Return the fields that Wikidata can fill. What it lacks never empties a field."""
    atlas = around.atlas

    def label(prop: str) -> str:
        return next((title for key in item.keys(prop) for title in atlas.graph[key].titles), "")

    areas = [atlas.area(around.key), *(step.area for step in around.steps)]
    towns = [area for area in areas if area.level is Level.TOWN]
    # A district may count as a town too, and the city is the largest.
    city = max(towns, key=lambda town: town.city.population if town.city else 0, default=None)
    stated = [atlas.area(key) for key in item.keys("P17")]
    codes = (min(area.countries) for area in [*stated, *areas] if len(area.countries) == 1)
    texts = {
        "name": item.name,
        "city": city.name if city and atlas.graph[city.key].titles else "",
        "country": next(codes, ""),
        "style": label("P149"),
        "kind": label("P31"),
        "description": item.description[:1].upper() + item.description[1:],
        "iri": item.iri,
    }
    values: dict[str, Any] = {
        name: tidy(text)[: getattr(Place._meta.get_field(name), "max_length", None)]
        for name, text in texts.items()
        if text
    }
    if dating := item.dating:
        values["year"], values["year_precision"] = dating
    if position := item.position:
        values["latitude"], values["longitude"] = position
    return values


def _chosen(place_id: int, keys: set[str]) -> Place:
    if not (place := place_by_id(Place.objects.all(), place_id)):
        raise ExpectedError("The place has been deleted.")
    if (holders := _holders(keys)) and place not in holders:
        raise ExpectedError(f"That item is already the place “{holders[0]}” ({holders[0].pk}).")
    return place


def _holders(keys: set[str]) -> list[Place]:
    iris = Place.objects.exclude(iri="").values_list("pk", "iri")
    return list(
        Place.objects.filter(pk__in=[pk for pk, iri in iris if key_of(iri.strip()) in keys])
    )


def _found(row: Place, keys: set[str], progress: Progress) -> Sketch | None:
    """Return the stored place that the item stands for. One that is in doubt is never guessed."""
    (item,) = Sketch.all_of(row)
    holders = [
        known
        for known in (Sketch.all_of(place)[0] for place in _holders(keys))
        if (item.distance_m(known) or 0) <= TOWN_M
        or resemble(item.name, known.name)
        or "name" in known.place.edited  # A curator's own name is no sign of another place.
    ]
    if len(holders) == 1:
        return holders[0]
    match = identify_one(row)
    if holders or match.several:
        raise ExpectedError(
            f"“{row}” fits several places. Open the one that you mean, and find it on Wikidata "
            "from there."
        )
    for verdict, known in match.doubts:
        doubt = f"“{row}” may be the place “{known.place}” ({known.place.pk})."
        away_m = item.distance_m(known)
        if verdict is Verdict.LIKELY or (away_m is not None and away_m <= SPOT_M):
            raise ExpectedError(
                f"{doubt} If it is, open that place and find it on Wikidata from there. If not, "
                "add a place by its name, and do the same."
            )
        progress.note(f"{doubt} If it is, select both and choose “Merge into one”.")
    return match.same
