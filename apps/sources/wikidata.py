"""Searching Wikidata, and reading one of its items."""

import re
from typing import Any

from django.conf import settings

from apps.catalog.years import Dating, YearPrecision
from apps.knowledge.rdf.iris import WIKIDATA
from apps.knowledge.rdf.years import LATEST
from apps.sources.client import Client, Service
from apps.sources.dialects import CENTURY, DECADE, Wikidata
from apps.sources.exceptions import ServiceError

CANDIDATES = 15
EARTH = f"{WIKIDATA}Q2"
PRECISIONS = {CENTURY: YearPrecision.CENTURY, DECADE: YearPrecision.DECADE}
# Qualifiers of a date: sourcing circumstances, such as "circa", and earliest and latest date.
HEDGES = {"P1480", "P1319", "P1326"}


def search(client: Client, name: str) -> list[dict[str, str]]:
    """Return the id, name and description of each candidate, the likeliest first."""
    reply = client.action(
        _api(),
        action="wbsearchentities",
        search=name,
        language="en",
        uselang="en",
        type="item",
        limit=CANDIDATES,
    )
    if "search" not in reply:
        raise ServiceError("Wikidata's reply is not the result of a search.")
    return [
        {
            "id": found["id"],
            "name": found.get("label") or found.get("match", {}).get("text") or found["id"],
            "description": found.get("description", ""),
        }
        for found in reply["search"]
    ]


def fetch_item(client: Client, item_id: str) -> "Item":
    """An item that was merged into another comes back as that one."""
    reply = client.action(
        _api(), action="wbgetentities", ids=item_id, props="info|labels|descriptions|claims"
    )
    for entity in reply.get("entities", {}).values():
        if "missing" not in entity:
            return Item(entity)
    raise ServiceError(f"Wikidata has no item {item_id}.")


def _api() -> Service:
    return Service(Wikidata.name, settings.WIKIDATA_API_URL)


class Item:
    def __init__(self, entity: dict[str, Any]) -> None:
        self.iri = WIKIDATA + entity["id"]
        # PHP writes an empty mapping as a list.
        labels, descriptions = entity.get("labels") or {}, entity.get("descriptions") or {}
        self._claims = entity.get("claims") or {}
        label = labels.get("en") or labels.get("mul") or next(iter(labels.values()), None)
        self.name: str = label["value"] if label else entity["id"]
        self.description: str = descriptions.get("en", {}).get("value", "")

    def values(
        self, prop: str, *, of_any_rank: bool = False, only_current: bool = False
    ) -> list[Any]:
        """Return the known values of the best rank, those that still hold first."""
        return [_value(claim) for claim in self._best(prop, of_any_rank, only_current)]

    def _best(self, prop: str, of_any_rank: bool = False, only_current: bool = False) -> list[Any]:
        claims = self._claims.get(prop, [])
        rank = "preferred" if any(claim["rank"] == "preferred" for claim in claims) else "normal"
        ranks = {rank, "normal"} if of_any_rank else {rank}
        best = sorted((claim for claim in claims if claim["rank"] in ranks), key=_has_ended)
        if only_current:
            best = [claim for claim in best if not _has_ended(claim)] or best
        return [claim for claim in best if "datavalue" in claim["mainsnak"]]

    def keys(self, prop: str) -> list[str]:
        return [f"wd:{value['id']}" for value in self.values(prop)]

    @property
    def position(self) -> tuple[float, float] | None:
        for point in self.values("P625"):
            if point.get("globe") == EARTH:
                longitude = point["longitude"]  # Wikidata accepts up to 360 either way.
                return point["latitude"], longitude - 360 * round(longitude / 360)
        return None

    @property
    def dating(self) -> Dating | None:
        """When it was begun, or else opened."""
        for prop in ("P571", "P1619"):
            if known := [dating for claim in self._best(prop) if (dating := _dating(claim))]:
                return min(known)
        return None


def _value(claim: dict[str, Any]) -> Any:
    return claim["mainsnak"]["datavalue"]["value"]


def _dating(claim: dict[str, Any]) -> Dating | None:
    date = _value(claim)
    if (year := year_of(date["time"], date["precision"])) is None:
        return None
    is_hedged = not HEDGES.isdisjoint(claim.get("qualifiers", ()))
    otherwise = YearPrecision.ABOUT if is_hedged else YearPrecision.EXACT
    return Dating(year, PRECISIONS.get(date["precision"], otherwise).value)


def _has_ended(claim: dict[str, Any]) -> bool:
    return "P582" in claim.get("qualifiers", {})


def year_of(time: str, precision: int) -> int | None:
    """Return the year, the middle of a decade or century, or nothing for a vaguer date.

    Unlike Wikidata's RDF, its JSON has no year zero: 44 BCE is -0044, as it is for us.
    """
    if precision < CENTURY or not (match := re.match(r"([+-])(\d+)-", time)):
        return None
    year = int(match[2])
    if precision == CENTURY:
        year = (year - 1) // 100 * 100 + 50  # Any of 1201 to 1300 stands for the 13th.
    elif precision == DECADE:
        year = year // 10 * 10 + 5
    year = -year if match[1] == "-" else year
    return year if -100_000 <= year <= LATEST else None
