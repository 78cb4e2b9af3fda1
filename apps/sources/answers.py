"""Wikidata through its action API, with each answer stored as it comes.

So work that was cut short carries on where it stopped, and a later run asks only what is new.
"""

import math
import time
from collections.abc import Collection, Iterable
from typing import Any, TypedDict

from django.conf import settings

from apps.core.batches import batches
from apps.core.bulk import upsert
from apps.jobs.progress import Progress
from apps.knowledge.rdf.vocabulary import LANGUAGES, RELATIONS, WDT
from apps.sources.client import Client, Service
from apps.sources.dialects import YEAR
from apps.sources.exceptions import OutOfTimeError, ServiceError
from apps.sources.models import Answer
from apps.sources.wikidata import Item, year_of

IDS_PER_REQUEST = 50
MAX_QUERY_LENGTH = 300  # CirrusSearch refuses a longer one.
MAX_NAME_LENGTH = 250
HITS_PER_PAGE = 500
MOST_NAMESAKES, MOST_NEIGHBOURS = 20, 15
AROUND_M = 300

PROPERTIES = [iri.removeprefix(WDT) for iri in RELATIONS if iri.startswith(WDT)]
# Wikidata prefers a present home or employer, but the earlier ones are ties too.
_EVER = {"P551", "P937", "P108"}
# It lists every state that ever held a town.
_TODAY = {"P17", "P131", "P276"}


class Summary(TypedDict):
    """All that we keep of an item."""

    id: str  # That of the item that it was merged into, if it was.
    labels: dict[str, str]
    aliases: list[str]
    values: dict[str, list[str]]  # By property: ids, years or texts.
    position: list[float]  # Latitude and longitude, or empty.
    sitelinks: int


class Answers:
    def __init__(self, client: Client, progress: Progress, time_limit_s: float) -> None:
        self._client, self._service = client, Service("Wikidata", settings.WIKIDATA_API_URL)
        self._known: dict[str, Any] = dict(Answer.objects.values_list("question", "content"))
        self._time_limit_s, self._deadline = time_limit_s, math.inf
        self._progress = progress

    def items(self, ids: Iterable[str]) -> dict[str, Summary]:
        """Return those that exist, under the ids that were asked for."""
        wanted = sorted(set(ids))
        # MediaWiki leaves out whatever does not fit in its largest reply.
        while unknown := [item_id for item_id in wanted if item_id not in self._known]:
            for batch in batches(unknown, IDS_PER_REQUEST):
                self._fetch_items(batch)
        return {item_id: self._known[item_id] for item_id in wanted if self._known[item_id]}

    def named(self, name: str) -> dict[str, str]:
        """Return the best-known items with a name that begins so, each with that name."""
        name = name[:MAX_NAME_LENGTH]
        if (question := f"named {name}") not in self._known:
            hits = self._ask(
                "search",
                action="wbsearchentities",
                search=name,
                language="en",  # It finds a name in any other language too.
                type="item",
                limit=MOST_NAMESAKES,
            )["search"]
            found = {hit["id"]: hit.get("match", {}).get("text") or hit["label"] for hit in hits}
            self._store({question: found})
        return self._known[question]

    def around(self, latitude: float, longitude: float) -> list[str]:
        point = f"{latitude:.4f}|{longitude:.4f}"
        if (question := f"around {point}") not in self._known:
            hits = self._ask(
                "query",
                action="query",
                list="geosearch",
                gscoord=point,
                gsradius=AROUND_M,
                gslimit=MOST_NEIGHBOURS,
            )["query"]["geosearch"]
            self._store({question: [hit["title"] for hit in hits]})
        return self._known[question]

    def stating(self, prop: str, values: Collection[str]) -> dict[str, list[str]]:
        """Return, for each of these values, the items that have it as this property."""
        unknown = sorted({value for value in values if f"{prop}={value}" not in self._known})
        room = MAX_QUERY_LENGTH - len("haswbstatement:")
        longest = max((len(f"{prop}={value}|") for value in unknown), default=1)
        for batch in batches(unknown, room // longest):
            statements = "|".join(f"{prop}={value}" for value in batch)
            found = self.items(self._search(f"haswbstatement:{statements}")).values()
            self._store(
                {
                    f"{prop}={value}": [
                        i["id"] for i in found if value in i["values"].get(prop, ())
                    ]
                    for value in batch
                }
            )
        return {value: self._known[f"{prop}={value}"] for value in values}

    def _search(self, query: str) -> list[str]:
        ids: list[str] = []
        page: dict[str, Any] | None = {}
        while page is not None:
            reply = self._ask(
                "query",
                action="query",
                list="search",
                srsearch=query,
                srlimit=HITS_PER_PAGE,
                srprop="",
                **page,
            )
            ids += [hit["title"] for hit in reply["query"]["search"]]
            page = reply.get("continue")
        return ids

    def _fetch_items(self, ids: list[str]) -> None:
        entities = self._ask(
            "entities",
            action="wbgetentities",
            ids="|".join(ids),
            props="labels|aliases|claims|sitelinks",
            languages="|".join([*LANGUAGES, "mul"]),
        )["entities"]
        found = {
            item_id: {} if "missing" in entities[item_id] else _summary(entities[item_id])
            for item_id in ids
            if item_id in entities
        }
        if not found:
            raise ServiceError("Wikidata's reply holds none of the items that were asked for.")
        self._store(found)

    def _ask(self, part: str, **parameters: Any) -> dict[str, Any]:
        """Return a reply that has this part."""
        reply = self._client.action(self._service, **parameters)
        self._client.replies.clear()  # A batch of items is megabytes.
        self._progress.count("requests")
        self._progress.advance(0)  # It raises if the job was cancelled.
        if part not in reply:
            raise ServiceError("Wikidata's reply is not the answer to our question.")
        return reply

    def _store(self, answers: dict[str, Any]) -> None:
        rows = [Answer(question=question, content=one) for question, one in answers.items()]
        upsert(Answer, rows, on=["question"], update=["content"])
        self._known |= answers
        # The clock starts with the first new answer, so that every run gets somewhere.
        self._deadline = min(self._deadline, time.monotonic() + self._time_limit_s)
        if time.monotonic() >= self._deadline:
            raise OutOfTimeError


def _summary(entity: dict[str, Any]) -> Summary:
    item = Item(entity)
    # PHP writes an empty mapping as a list.
    labels, aliases = (dict(entity.get(part) or {}) for part in ("labels", "aliases"))
    values = {
        prop: [
            text
            for value in item.values(prop, of_any_rank=prop in _EVER, only_current=prop in _TODAY)
            if (text := _text_of(value))
        ]
        for prop in PROPERTIES
    }
    return Summary(
        id=entity["id"],
        labels={language: label["value"] for language, label in labels.items()},
        aliases=sorted({alias["value"] for some in aliases.values() for alias in some}),
        values={prop: texts for prop, texts in values.items() if texts},
        position=list(item.position or ()),
        sitelinks=len(entity.get("sitelinks") or ()),
    )


def _text_of(value: Any) -> str:
    """A date vaguer than a year is left out, since a reason would print it as that year."""
    if isinstance(value, str):
        return value
    if "time" in value and value["precision"] >= YEAR:
        return str(year_of(value["time"], value["precision"]) or "")
    return value.get("id", "")
