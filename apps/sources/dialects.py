"""What differs between asking Wikidata and asking DBpedia.

The properties and classes come from the knowledge app's vocabulary, so what is fetched is what an
import would keep.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from urllib.parse import quote

from django.conf import settings
from pyoxigraph import Triple

from apps.knowledge.rdf.iris import DBPEDIA, WIKIDATA, iri_of, key_of
from apps.knowledge.rdf.vocabulary import (
    DBO,
    KINDS,
    MUSICAL_OCCUPATIONS,
    RELATIONS,
    SUBJECT,
    TIES,
    WDT,
    YEARS,
    Kind,
    Relation,
)
from apps.sources.client import Client, Service
from apps.sources.sparql import Endpoint, iris_in, is_among, terms, texts

CENTURY, DECADE, YEAR = 7, 8, 9  # Wikidata's precisions run from 6, a millennium, to 11, a day.

_MUSICAL_CLASSES = [iri_of(key) for key, kind in KINDS.items() if kind is Kind.MUSICIAN]


class Dialect(ABC):
    name: str
    namespace: str
    foreign_properties: str  # How the other vocabulary's properties begin.
    redirect: str
    fame: str
    # Only what puts a district in a city: "location" also fits every painting there.
    within: tuple[str, ...]
    is_musician: str  # A pattern on ?key.

    def __init__(self, client: Client) -> None:
        self.endpoint = Endpoint(client, Service(self.name, self.url()))

    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def twin_of(self, iri: str) -> str:
        """Return a pattern that binds ?key to what the other vocabulary calls `iri`."""

    def resolve(self, iri: str) -> str | None:
        """Return this service's present IRI for something named in either vocabulary."""
        own = iri if iri.startswith(self.namespace) else self._first(self.twin_of(iri))
        return own and (self._first(f"{terms([own])} {self.redirect} ?key") or own)

    def describe(
        self,
        subjects: Collection[str],
        relations: Iterable[Relation],
        languages: Iterable[str] = (),
    ) -> set[Triple]:
        # `mul` is Wikidata's label for all languages, and is often there instead of an English one.
        spoken = texts(["", "en", "mul", *languages])
        known = " || ".join(f"STRSTARTS(STR(?o), {texts([ns])})" for ns in (DBPEDIA, DBO, WIKIDATA))
        pattern = (
            f"?s ?p ?o FILTER({is_among('?p', self._properties(relations))}) "
            f"FILTER((isLiteral(?o) && LANG(?o) IN ({spoken})) || (isIRI(?o) && ({known})))"
        )
        return set(self.endpoint.triples(subjects, pattern))

    def musicians(self, areas: Collection[str], *, inside: bool) -> dict[str, int]:
        """Return the fame of each musician tied to these areas, or else to those just inside."""
        ties = self._properties(set(TIES) - {Relation.CITIZEN_OF})
        values: dict[str, Collection[str]] = {"area": areas, "tie": ties}
        tied = "?key ?tie ?area"
        if inside:
            values["within"], tied = self.within, "?spot ?within ?area . ?key ?tie ?spot"
        pattern = f"{tied} . {self.is_musician} OPTIONAL {{ ?key {self.fame} ?fame }}"
        rows = self.endpoint.select_for("?key ?fame", pattern, **values)
        found = (
            (int(fame) if (fame := row.get("fame", {}).get("value", "")).isdecimal() else 0, iri)
            for iri, row in iris_in(rows, "key")
        )
        return {iri: fame for fame, iri in sorted(found)}  # Of several figures, the greatest.

    def _properties(self, relations: Iterable[Relation]) -> list[str]:
        wanted = set(relations)
        return [
            iri
            for iri, relation in RELATIONS.items()
            if relation in wanted and not iri.startswith(self.foreign_properties)
        ]

    def _first(self, pattern: str) -> str | None:
        ours = f"FILTER(STRSTARTS(STR(?key), {texts([self.namespace])}))"
        rows = self.endpoint.select("?key", f"{pattern} {ours}")
        return min((iri for iri, _ in iris_in(rows, "key")), default=None)


class Wikidata(Dialect):
    name = "Wikidata"
    namespace = WIKIDATA
    foreign_properties = DBO
    redirect = "owl:sameAs"
    fame = "wikibase:sitelinks"
    within = (f"{WDT}P131",)
    # A plain join, since QLever would work out an EXISTS for the whole graph.
    is_musician = "?key wdt:P106|wdt:P31 ?what FILTER({})".format(
        is_among("?what", [*map(iri_of, MUSICAL_OCCUPATIONS), *_MUSICAL_CLASSES])
    )

    def url(self) -> str:
        return settings.WIKIDATA_SPARQL_URL

    def twin_of(self, iri: str) -> str:
        # Wikidata leaves unescaped in an article's address just what MediaWiki does.
        title = quote(key_of(iri).removeprefix("dbr:"), safe=";@$!*(),/~:")
        return f"{terms([f'https://en.wikipedia.org/wiki/{title}'])} schema:about ?key"

    def describe(
        self,
        subjects: Collection[str],
        relations: Iterable[Relation],
        languages: Iterable[str] = (),
    ) -> set[Triple]:
        """Leave out vague dates: "the 19th century" reads in RDF as one exact day."""
        triples = super().describe(subjects, relations, languages)
        dates = self._properties(YEARS)
        dated = {str(t.subject).strip("<>") for t in triples if t.predicate.value in dates}
        paths = " ".join(
            f"(<{date}> <{date.replace('/direct/', '/')}> "
            f"<{date.replace('/direct/', '/statement/value/')}>)"
            for date in dates
        )
        vague = (
            f"VALUES (?p ?claim ?value) {{ {paths} }} ?s ?claim ?statement . "
            "?statement a wikibase:BestRank ; ?value ?date . "
            "?date wikibase:timeValue ?o ; wikibase:timePrecision ?precision "
            f"FILTER(?precision < {YEAR})"
        )
        return triples - set(self.endpoint.triples(dated, vague))


class DBpedia(Dialect):
    name = "DBpedia"
    namespace = DBPEDIA
    foreign_properties = WDT
    redirect = "dbo:wikiPageRedirects"
    fame = "dbo:wikiPageLength"
    within = tuple(
        DBO + name
        for name in ("isPartOf", "city", "district", "county", "province", "region", "state")
    )
    # Most classical composers have no musical class, only a category.
    is_musician = (
        f"FILTER EXISTS {{ ?key ?is ?what FILTER({is_among('?what', _MUSICAL_CLASSES)} || "
        f"({is_among('?is', [SUBJECT])} && "
        'REGEX(STR(?what), "_(composers|musicians)$"))) }'
    )

    def url(self) -> str:
        return settings.DBPEDIA_SPARQL_URL

    def twin_of(self, iri: str) -> str:
        return f"?key owl:sameAs {terms([iri])}"


DIALECTS: dict[str, type[Dialect]] = {dialect.name: dialect for dialect in (Wikidata, DBpedia)}
