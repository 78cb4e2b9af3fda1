"""Whole answers from a SPARQL endpoint, however it limits them.

Every value enters a query as an RDF term, which escapes a text and refuses a malformed IRI.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from pyoxigraph import Literal, NamedNode, Triple

from apps.core.batches import batches
from apps.sources.client import Client, Service
from apps.sources.exceptions import CappedError, IncompleteError

# Half of DBpedia's cap.
MAX_ROWS = 5000
SUBJECTS_PER_QUERY = 150
HEX_DIGITS = "0123456789abcdef"
MAX_HASH_DIGITS = 2

PREFIXES = """\
PREFIX dbo: <http://dbpedia.org/ontology/>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX schema: <http://schema.org/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX wikibase: <http://wikiba.se/ontology#>
"""

Row = dict[str, dict[str, str]]


def terms(iris: Iterable[str]) -> str:
    """Sorted, so that the same question is the same text when a postponed fetch goes on."""
    return " ".join(str(NamedNode(iri)) for iri in sorted(iris))


def texts(values: Iterable[str]) -> str:
    return ", ".join(str(Literal(value)) for value in values)


def is_among(variable: str, iris: Iterable[str]) -> str:
    """Compare as text. Given the IRIs themselves, Virtuoso reads every triple that has one."""
    return f"STR({variable}) IN ({texts(sorted(iris))})"


class Endpoint:
    def __init__(self, client: Client, service: Service) -> None:
        self.client, self.service = client, service

    def select(self, variables: str, pattern: str) -> list[Row]:
        """Return all the distinct rows of a pattern, or else raise IncompleteError.

        At its time limit Virtuoso may send the rows that it has so far, with no sign that they are
        not all. So the query ends in a row of our own, which it reaches only after the others.
        That does not hold for a query with ORDER BY or an aggregate.
        """
        rows = self.client.select(
            self.service,
            f"{PREFIXES}SELECT DISTINCT {variables} ?end "
            f"WHERE {{ {{ {pattern} }} UNION {{ BIND(1 AS ?end) }} }} LIMIT {MAX_ROWS}",
        )
        if len(rows) >= MAX_ROWS:
            raise CappedError(f"{self.service.name} has too much to say in one answer.")
        if not any("end" in row for row in rows):
            raise IncompleteError(
                f"{self.service.name} ran out of time, and sent only part of its answer."
            )
        return [row for row in rows if "end" not in row]

    def select_for(self, variables: str, pattern: str, **values: Collection[str]) -> list[Row]:
        """Select with variables bound to these IRIs, halving those until answers are whole."""
        if not all(values.values()):
            return []
        bound = "".join(f"VALUES ?{name} {{ {terms(iris)} }} " for name, iris in values.items())
        try:
            return self.select(variables, bound + pattern)
        except IncompleteError as error:
            name = max(values, key=lambda name: len(values[name]))
            iris = sorted(values[name])
            if half := len(iris) // 2:
                halves = ({**values, name: some} for some in (iris[:half], iris[half:]))
                return [row for one in halves for row in self.select_for(variables, pattern, **one)]
            if not isinstance(error, CappedError):
                raise
        return self._select_in_parts(variables, bound + pattern)

    def triples(self, subjects: Iterable[str], pattern: str) -> Iterator[Triple]:
        """Yield what a pattern over ?s, ?p and ?o finds for each of these subjects."""
        for batch in batches(sorted(subjects), SUBJECTS_PER_QUERY):
            for row in self.select_for("?o ?p ?s", pattern, s=batch):
                with suppress(ValueError):  # DBpedia holds some IRIs that are not valid.
                    yield Triple(_node(row["s"]), _node(row["p"]), _term(row["o"]))

    def _select_in_parts(self, variables: str, pattern: str, start: str = "") -> list[Row]:
        """Part the rows by the hash of the first variable.

        Pages will not do: a deep OFFSET fails, and Virtuoso sorts text outside ASCII in another
        order than it compares it in, so pages by key skip rows.
        """
        rows = []
        for longer in (start + digit for digit in HEX_DIGITS):
            hashed = f'FILTER(STRSTARTS(MD5(STR({variables.split()[0]})), "{longer}"))'
            try:
                rows += self.select(variables, f"{pattern} {hashed}")
            except CappedError:
                if len(longer) == MAX_HASH_DIGITS:
                    raise
                rows += self._select_in_parts(variables, pattern, longer)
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
