"""Whole answers from a SPARQL endpoint, however it limits them.

Every value enters a query as an RDF term, which escapes a text and refuses a malformed IRI.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from pyoxigraph import Literal, NamedNode, Triple

from apps.core.batches import batches
from apps.sources.client import Client, Service
from apps.sources.exceptions import CappedError

# Half of DBpedia's cap.
MAX_ROWS = 5000
SUBJECTS_PER_QUERY = 150

PREFIXES = """\
PREFIX dbo: <http://dbpedia.org/ontology/>
PREFIX dct: <http://purl.org/dc/terms/>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX schema: <http://schema.org/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX wikibase: <http://wikiba.se/ontology#>
"""

Row = dict[str, dict[str, str]]


def terms(iris: Iterable[str], separator: str = " ") -> str:
    """Sorted, so that the same question is the same text when a postponed fetch goes on."""
    return separator.join(str(NamedNode(iri)) for iri in sorted(iris))


def texts(values: Iterable[str]) -> str:
    return ", ".join(str(Literal(value)) for value in values)


class Endpoint:
    def __init__(self, client: Client, service: Service) -> None:
        self.client, self.service = client, service

    def select(self, query: str) -> list[Row]:
        return self.client.select(self.service, PREFIXES + query)

    def pages(self, variables: str, pattern: str) -> Iterator[Row]:
        """Yield a row for every ?key. Pages go by key, since a deep OFFSET fails."""
        last, size = "", MAX_ROWS
        while True:
            try:
                rows = self.select(
                    f"SELECT DISTINCT {variables} WHERE {{ {pattern} "
                    f"FILTER(STR(?key) > {Literal(last)}) }} ORDER BY STR(?key) LIMIT {size}"
                )
            except CappedError:
                if not (size := size // 2):
                    raise
                continue
            yield from rows
            if len(rows) < size:
                return
            if (reached := rows[-1]["key"]["value"]) == last:
                raise CappedError(f"{self.service.name} gives the same page again and again.")
            last = reached

    def triples(self, subjects: Iterable[str], pattern: str) -> Iterator[Triple]:
        """Yield what a pattern over ?s, ?p and ?o finds for each of these subjects."""
        for batch in batches(sorted(subjects), SUBJECTS_PER_QUERY):
            for row in self._rows(batch, pattern):
                with suppress(ValueError):  # DBpedia holds some IRIs that are not valid.
                    yield Triple(_node(row["s"]), _node(row["p"]), _term(row["o"]))

    def _rows(self, subjects: Sequence[str], pattern: str) -> list[Row]:
        """Halve the subjects until each answer is whole."""
        try:
            rows = self.select(
                f"SELECT DISTINCT ?s ?p ?o WHERE {{ VALUES ?s {{ {terms(subjects)} }} {pattern} }} "
                f"LIMIT {MAX_ROWS}"
            )
            if len(rows) >= MAX_ROWS:
                raise CappedError(f"{self.service.name} has too much to say of {subjects[0]}.")
        except CappedError:
            if not (half := len(subjects) // 2):
                raise
            return self._rows(subjects[:half], pattern) + self._rows(subjects[half:], pattern)
        return rows


def iris_in(rows: Iterable[Row], variable: str) -> Iterator[tuple[str, Row]]:
    """Yield the rows in which a variable holds a valid IRI, each with that IRI."""
    for row in rows:
        with suppress(ValueError):
            yield _node(row[variable]).value, row


def _node(cell: dict[str, str]) -> NamedNode:
    return NamedNode(cell["value"])


def _term(cell: dict[str, str]) -> NamedNode | Literal:
    if cell["type"] in ("uri", "bnode"):
        return _node(cell)
    return Literal(cell["value"], language=cell.get("xml:lang") or None)
