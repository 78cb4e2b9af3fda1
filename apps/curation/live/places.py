"""Filling in a place from a Wikidata item."""

from contextlib import suppress
from typing import Any

from django.db import transaction

from apps.catalog.models import Place
from apps.catalog.names import tidy
from apps.catalog.sheets import CellError
from apps.catalog.signals import announce_places
from apps.curation.live.client import Client
from apps.curation.live.dialects import Wikidata
from apps.curation.live.neighbourhoods import Neighbourhood
from apps.curation.live.wikidata import Item, fetch_item
from apps.curation.sheets.changes import Change
from apps.curation.sheets.place_identity import PlaceIndex, signature
from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress
from apps.knowledge.graph.atlas import Level
from apps.knowledge.rdf.iris import key_of


def import_place(client: Client, item_id: str, place_id: int | None, progress: Progress) -> Place:
    """Fill in this place, or else the one that the item stands for, keeping a curator's edits."""
    progress.begin("Asking Wikidata about the place")
    item = fetch_item(client, item_id)
    values = _values(item, Neighbourhood(Wikidata(client), item.iri))
    row = Place(**values)
    row.imported_as = signature(row)
    with transaction.atomic():
        place = _stored(row, {key_of(item_id), key_of(item.iri)}, place_id) or row
        # Picking an item is the curator's latest word on the IRI.
        place.edited = [name for name in place.edited if name != "iri"]
        if {"latitude", "longitude"} & {*place.edited}:  # Half of each would be neither position.
            values = {n: v for n, v in values.items() if n not in ("latitude", "longitude")}
        change = Change(1, place, overwrite=False)
        change.merge(values)
        place.imported_as = place.imported_as or row.imported_as
        place.save()
        announce_places([place.pk])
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
    if (year := item.year) is not None:
        values["year"] = year
    if position := item.position:
        values["latitude"], values["longitude"] = position
    return values


def _stored(row: Place, keys: set[str], place_id: int | None) -> Place | None:
    places = list(Place.objects.defer("description"))
    holders = [place for place in places if key_of(place.iri.strip()) in keys]
    if place_id:
        if holders and place_id not in [place.pk for place in holders]:
            raise ExpectedError(f"That item is already the place “{holders[0]}” ({holders[0].pk}).")
        if not (place := Place.objects.filter(pk=place_id).first()):
            raise ExpectedError("The place has been deleted.")
        return place
    if len(holders) == 1:
        return holders[0]
    if not holders:
        with suppress(CellError):
            return PlaceIndex(places).find(row, "", has_uuid=False)
    raise ExpectedError(
        f"“{row.name}” fits several places. Open the one that you mean, and find it on Wikidata "
        "from there."
    )
